"""The SavedModel cuts a text into the same windows as a reader does."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfbidaf.config.schema import TextConfig
from tfbidaf.export.saved_model import tokenizer, windows
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.windows import for_answering

PARTS = st.sampled_from(["a", "a b c", "a b c d e", ".", ":", "\n\n", ".\n\n", "\t", "\n- "])
TEXTS = st.lists(PARTS, max_size=20).map(" ".join)
LONG = "a b c d.\n\n" * 3


@pytest.fixture(scope="module", params=[None, 4])
def pipeline(request):
    text = TextConfig(
        context_tokens=8, window_overlap=2, answer_tokens=2, paragraph_tokens=request.param
    )

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def cut(texts):
        return tf.stack(windows.cut(tokenizer.tokenize(texts), tf.size(texts) // 2, text), 1)

    return text, cut


@settings(max_examples=100)
@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=3))
@example([(LONG, ""), ("", LONG), ("a", LONG), ("a", "a b"), ("a", "")])
def test_both_pipelines_cut_alike(pipeline, pairs):
    text, cut = pipeline
    texts = [each for side in zip(*pairs, strict=True) for each in side]
    tokens = [*map(tokenize, texts)]
    begins = np.cumsum([0, *(len(each.words) for each in tokens)])[len(pairs) :]
    wanted = [
        [at, begins[at] + window.start, *window[1:]]
        for at, passage in enumerate(tokens[len(pairs) :])
        if tokens[at].words
        for window in for_answering(passage, text)
    ]
    assert cut(tf.constant(texts, tf.string)).numpy().tolist() == wanted
