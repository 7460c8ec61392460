import math

import numpy as np
import pytest
from support import stand_in

from tfbidaf.answering.reader import Reader
from tfbidaf.answering.word_prior import REACH, window_lifts, word_prior
from tfbidaf.config.schema import TextConfig

TEXT = TextConfig(context_tokens=100, word_prior=0.5)
LOGITS = {"ada": (5, 5), "olaf": (5.3, 5.3)}
RAIN = "Rain fell. " * 300
DOCUMENT = f"Olaf built the mill. {RAIN} Ada built the lighthouse. {RAIN}"


def test_a_stem_lifts_the_tokens_near_it_once_and_by_its_rarity():
    passage = ["the"] * 1000
    passage[500], passage[510] = "Painted", "painting"
    wanted = np.zeros(1000)
    wanted[500 - REACH : 511 + REACH] = 0.5 * math.log(1100 / (2 * REACH + 11 + 100))
    found = word_prior(["the", "painter", "painter", "absent"], [passage], TEXT)
    np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_it_stays_in_its_passage_and_leaves_one_window_alone():
    passages = [["a"] * 90, ["key"], ["a"] * 90]
    assert np.flatnonzero(word_prior(["key"], passages, TEXT)).tolist() == [90]
    assert not word_prior(["key"], passages[:2], TEXT).any()


def test_a_window_gains_its_mean_weight_under_the_models_probabilities():
    logits = np.log([[1, 3, 5, 1, 1], [3, 1, 5, 9, 1]])
    lifts = window_lifts(logits, np.log([5, 1, 7, 1, 1]), [2, 1, 2])
    np.testing.assert_allclose(np.exp(lifts), [[2, 2, 7, 1, 1], [4, 4, 7, 1, 1]])


def test_within_a_window_the_model_alone_decides():
    paragraph = f"Olaf did. {'Rain fell. ' * 20} Ada saw the lighthouse."
    reader = Reader([stand_in(LOGITS, word_prior=0.5, context_tokens=100, paragraph_tokens=20)])
    assert reader("who built the lighthouse", f"{paragraph}\n\n{RAIN}")["answer"] == "Olaf"


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        ("who built the lighthouse", {}, "Olaf"),
        ("who built the lighthouse", {"word_prior": 0.5}, "Ada"),
        ("who built the lihgthouse", {"word_prior": 0.5}, "Olaf"),
        ("who built the lihgthouse", {"word_prior": 0.5, "mend_slips": True}, "Ada"),
    ],
)
def test_a_reader_prefers_the_answer_near_the_rare_word_as_it_was_meant(question, text, answer):
    reader = Reader([stand_in(LOGITS, **text)])
    assert reader(question, DOCUMENT)["answer"] == answer
