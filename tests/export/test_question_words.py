"""The SavedModel mends a question, and weighs a text by its words, as a reader does."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfbidaf.answering.word_prior import window_lifts, word_prior
from tfbidaf.config.schema import TextConfig
from tfbidaf.export.saved_model import slips, tokenizer, word_table
from tfbidaf.export.saved_model.word_prior import window_lifts as window_lifts_in_graph
from tfbidaf.export.saved_model.word_prior import word_prior as word_prior_in_graph
from tfbidaf.text.slips import mend_slips
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.vectors.vocabulary import RESERVED

KNOWN = [*RESERVED, "sad", "ads", "sass", "asa", "dad", "aqas", "a" * 21]
TEXT = TextConfig(context_tokens=70, word_prior=0.5)
WORDS = st.text("asdqáA", min_size=2, max_size=6) | st.sampled_from(["a" * 20, "? " * 50])
TEXTS = st.lists(WORDS, max_size=30).map(" ".join)


@pytest.fixture(scope="module")
def in_graph():
    describer = word_table.WordDescriber(KNOWN, None)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def read(texts):
        count = tf.size(texts) // 2
        tokens = slips.mend_slips(tokenizer.tokenize(texts), count, describer.rank)
        return tokens.words, word_prior_in_graph(tokens, count, TEXT)

    return read


@settings(max_examples=150)
@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=3))
@example([("asd sqd", "ass Ásda sqqd sqad " + "? " * 150 + "ass"), ("asd", "asdd")])
def test_both_pipelines_give_the_same_words_and_prior(in_graph, pairs):
    rank = WordDescriber(KNOWN, None).rank
    passages = [tokenize(passage).words for _, passage in pairs]
    questions = [
        mend_slips(tokenize(question).words, [passage], rank)
        for (question, _), passage in zip(pairs, passages, strict=True)
    ]
    texts = [text for side in zip(*pairs, strict=True) for text in side]
    words, prior = in_graph(tf.constant(texts, tf.string))
    assert [word.decode() for word in words.numpy()] == sum(questions + passages, [])  # noqa: RUF017
    wanted = [word_prior(q, [p], TEXT) for q, p in zip(questions, passages, strict=True)]
    asked = sum(map(len, questions))
    np.testing.assert_allclose(prior, np.concatenate([np.zeros(asked), *wanted]), atol=1e-6)


def test_both_pipelines_lift_windows_alike():
    draw, sizes = np.random.default_rng(0), [3, 1, 40, 6]
    logits, prior = draw.normal(0, 60, (2, 50)), draw.random(50)
    found = window_lifts_in_graph(logits, prior, np.arange(4).repeat(sizes))
    np.testing.assert_allclose(found, window_lifts(logits, prior, sizes), atol=1e-9)
