"""Cuts passages into overlapping windows, each at most `context_tokens` long."""

from typing import NamedTuple

import tensorflow as tf

from tfbidaf.config.schema import TextConfig
from tfbidaf.export.saved_model.spelling import is_among
from tfbidaf.export.saved_model.tokenizer import Tokens
from tfbidaf.text.patterns import SENTENCE_ENDS


class Windows(NamedTuple):
    """One entry for each window, in text order. An empty passage has none.

    Each token is owned by exactly one window, the one in which it has the most text around it.
    """

    passage: tf.Tensor
    start: tf.Tensor  # In the tokens of all questions and passages.
    length: tf.Tensor
    owned_from: tf.Tensor  # In tokens from the start of the window.
    owned_to: tf.Tensor  # Exclusive.


def cut(tokens: Tokens, count: tf.Tensor, config: TextConfig) -> Windows:
    """Gives each section the fewest windows that cover it, all of about one length.

    The `count` questions come first in `tokens`. The passage of one without words gets no window.
    """
    bounds = tokens.splits[count:]
    if config.paragraph_tokens:
        inner = _section_ends(tokens, config.paragraph_tokens, config.context_tokens)
        bounds = tf.sort(tf.concat([bounds, tf.boolean_mask(inner, inner > bounds[0])], 0))
    begins = bounds[:-1]
    passages = tf.searchsorted(tokens.splits[count:-1], begins, "right") - 1
    is_asked = tf.gather(tokens.splits, passages + 1) > tf.gather(tokens.splits, passages)
    lengths = tf.where(is_asked, bounds[1:] - begins, 0)

    overlap = config.window_overlap
    counts = tf.maximum(_divide_up(lengths - overlap, config.context_tokens - overlap), 1)
    strides = _divide_up(lengths - overlap, counts)
    counts *= tf.cast(lengths > 0, tf.int32)
    ends = tf.cumsum(counts)
    numbers = tf.range(tf.reduce_sum(counts))
    section = tf.searchsorted(ends, numbers, side="right")
    own, stride, total, end = (tf.gather(x, section) for x in (counts, strides, lengths, ends))
    place = numbers - (end - own)
    start = place * stride
    length = tf.minimum(stride + overlap, total - start)
    return Windows(
        passage=tf.gather(passages, section),
        start=tf.gather(begins, section) + start,
        length=length,
        owned_from=tf.where(place == 0, 0, overlap // 2),
        owned_to=tf.where(place == own - 1, length, stride + overlap // 2),
    )


def _section_ends(tokens: Tokens, least: int, window: int) -> tf.Tensor:
    """The ends of the long paragraphs inside each text that is longer than a window."""
    texts = tokens.texts()
    is_last = (tokens.blocks[1:] != tokens.blocks[:-1]) | (texts[1:] != texts[:-1])
    lasts = tf.cast(tf.where(is_last)[:, 0], tf.int32)
    ends, text = lasts + 1, tf.gather(texts, lasts)
    first, stop = tf.gather(tokens.splits, text), tf.gather(tokens.splits, text + 1)
    is_long = (ends - tf.pad(ends, [[1, 0]])[:-1] >= least) & (stop - ends >= least)
    is_closed = is_among(tf.gather(tokens.words, lasts), SENTENCE_ENDS)
    return tf.boolean_mask(ends, is_long & is_closed & (stop - first > window))


def _divide_up(values: tf.Tensor, divisors: tf.Tensor | int) -> tf.Tensor:
    return (values + divisors - 1) // divisors
