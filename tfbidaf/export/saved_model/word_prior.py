"""Favours the windows of a long text that are near its question's rare words."""

import tensorflow as tf

from tfbidaf.answering.word_prior import REACH
from tfbidaf.config.schema import TextConfig
from tfbidaf.export.saved_model.spelling import bare, contains
from tfbidaf.export.saved_model.tokenizer import Tokens, keys_within_pairs
from tfbidaf.export.saved_model.word_table import stems


def word_prior(tokens: Tokens, count: tf.Tensor, text: TextConfig) -> tf.Tensor:
    """Returns the log-weight of each token. The `count` questions come first."""
    words, indices = tf.unique(tokens.words)
    texts = tokens.texts()
    keys = keys_within_pairs(tf.gather(stems(bare(words)), indices), texts, count)
    asked, size = tokens.splits[count], tf.size(keys)
    places = tf.cast(tf.where(contains(keys[:asked], keys[asked:]))[:, 0], tf.int32) + asked
    stem = tf.unique(tf.gather(keys, places)).idx
    order = tf.argsort(stem, stable=True)
    places, stem = tf.gather(places, order), tf.gather(stem, order)

    passage = tf.gather(texts, places)
    first, last = tf.gather(tokens.splits, passage), tf.gather(tokens.splits, passage + 1)
    ends = tf.minimum(places + REACH + 1, last)
    follows = stem == tf.pad(stem, [[1, 0]], constant_values=-1)[:-1]
    begins = tf.maximum(places - REACH, tf.where(follows, tf.pad(ends, [[1, 0]])[:-1], first))
    reached = tf.gather(tf.math.segment_sum(ends - begins, stem), stem)
    total, window = last - first, text.context_tokens
    rarity = tf.where(total > window, tf.math.log((total + window) / (reached + window)), 0)
    rises, falls = (tf.math.unsorted_segment_sum(rarity, at, size + 1) for at in (begins, ends))
    return tf.cast(text.word_prior * tf.cumsum(rises - falls)[:-1], tf.float32)


def window_lifts(logits: tf.Tensor, prior: tf.Tensor, windows: tf.Tensor) -> tf.Tensor:
    """Returns what to add to the logits, `[2, T]`. `windows` are rising numbers, `[T]`."""

    def log_sums(values: tf.Tensor) -> tf.Tensor:
        largest = tf.math.segment_max(values, windows)
        shares = tf.exp(values - tf.gather(largest, windows))
        return largest + tf.math.log(tf.math.segment_sum(shares, windows))

    lifts = log_sums(tf.transpose(logits + prior)) - log_sums(tf.transpose(logits))
    return tf.transpose(tf.gather(lifts, windows))
