"""Word pieces, against the `tokenizers` library, and in TensorFlow ops against NumPy."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from support import PIECES
from tokenizers import BertWordPieceTokenizer

from tfbidaf.export.saved_model import pieces as in_ops
from tfbidaf.model.inputs import model_inputs
from tfbidaf.text.pieces import MOST_PIECES, PieceCutter, join_pieces
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.vectors.vocabulary import Pieces

PARTS = ["Mira", "KEEP", "bee", "ing", "s", "é", "'", ".", "19", "07", "x", "$", "s" * 60]
WORDS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join)
ANY_WORDS = WORDS | st.text(min_size=1, max_size=4) | st.sampled_from(["ёжs", "\u0301", "\0"])


@pytest.mark.parametrize("names", [PIECES, [*PIECES, "Mira"]], ids=["uncased", "cased"])
@given(WORDS)
def test_a_word_gets_the_pieces_that_bert_gives_it(names, word):
    ids = {name: at for at, name in enumerate(names)}
    theirs = BertWordPieceTokenizer(ids, lowercase="Mira" not in ids)
    wanted = theirs.encode(word, add_special_tokens=False).ids[:MOST_PIECES]
    assert list(PieceCutter(Pieces(names)).cut(word)) == wanted


def test_a_row_is_question_then_context_and_words_point_at_their_first_piece():
    describer = WordDescriber([], None, Pieces(PIECES))
    batch = describer.batch([["Mira", "keeps", "bees"], ["x"]], [["Who"], ["bees", "?"]])
    assert [" ".join(PIECES[at] for at in row if at) for row in batch["pieces"]] == [
        "[CLS] who [SEP] mira keep ##s bee ##s [SEP]",
        "[CLS] bee ##s ? [SEP] [UNK] [SEP]",
    ]
    assert batch["segments"].tolist() == [[0, 0, 0, *[1] * 6], [0, 0, 0, 0, 0, 1, 1, 0, 0]]
    assert batch["context_places"].tolist() == [[3, 4, 6], [5, 0, 0]]
    assert batch["question_places"].tolist() == [[1, 0], [1, 3]]


@pytest.fixture(scope="module")
def join_in_ops():
    cutter, rows = in_ops.PieceCutter(Pieces(PIECES)), tf.TensorSpec([None, None], tf.int32)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string), rows, rows], autograph=False)
    def join(words, context, question):
        return model_inputs(cutter(words), context, question)

    return join


@given(st.lists(ANY_WORDS, min_size=2, max_size=8))
def test_both_pipelines_cut_and_join_alike(join_in_ops, words):
    cutter, everything = PieceCutter(Pieces(PIECES)), np.arange(1, len(words) + 1, dtype=np.int32)
    context = np.stack([everything, everything * (everything < 2)])
    question = np.array([[2, 0], [2, 1]], np.int32)
    found = join_in_ops([word.encode() for word in words], context, question)
    for name, wanted in join_pieces(cutter.table(words), cutter.markers, context, question).items():
        np.testing.assert_array_equal(found[name], wanted, name)
