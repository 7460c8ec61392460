import pytest

from tfbidaf.text.slips import mend_slips
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.vectors.vocabulary import RESERVED

KNOWN = [*RESERVED, "what", "form", "from", "nitrate", "ethanol", "wheat", "cart"]
PASSAGES = [["The", "Lighthouse", "of", "Émile"], ["a", "card", "and", "a", "froma", "whta"]]


def mended(word, passages=PASSAGES):
    return mend_slips(["is", word, "?"], passages, WordDescriber(KNOWN, None).rank)[1]


@pytest.mark.parametrize(
    "typed", ["lighthuose", "lighhouse", "lightthouse", "lighthoude", "lighthous", "lighthouses"]
)
def test_each_kind_of_slip_is_mended_by_the_passage(typed):
    assert mended(typed) == "lighthouse"


def test_a_word_of_the_passages_comes_first_and_then_the_commonest():
    assert [mended(word) for word in ("car", "emlie", "frm")] == ["card", "emile", "form"]
    assert mended("car", []) == "cart"


@pytest.mark.parametrize(
    "word", ["from", "whta", "Lighthuose", "WHTA", "wht2", "nitrite", "methanol", "lihgthuose"]
)
def test_it_leaves_known_words_names_codes_and_what_is_no_slip(word):
    assert mended(word) == word
