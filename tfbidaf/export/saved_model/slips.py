"""Mends the slips of the finger in the questions."""

import string
from collections.abc import Callable

import tensorflow as tf

from tfbidaf.data.typed import BESIDE
from tfbidaf.export.saved_model.spelling import bare, contains
from tfbidaf.export.saved_model.tokenizer import Tokens, keys_within_pairs
from tfbidaf.text.slips import MENDABLE, MOST_LETTERS, UNRANKED


def mend_slips(tokens: Tokens, count: tf.Tensor, rank: Callable[[tf.Tensor], tf.Tensor]) -> Tokens:
    """`tokens` starts with the `count` questions. Each is mended by the words of its passage."""
    asked, texts = tokens.splits[count], tokens.texts()
    words = tokens.words[:asked]
    places = tf.where(tf.strings.regex_full_match(words, MENDABLE) & (rank(words) == UNRANKED))
    choices = _meant(tf.gather_nd(words, places))
    distinct, indices = tf.unique(tokens.words[asked:])
    written = keys_within_pairs(tf.gather(bare(distinct), indices), texts[asked:], count)
    is_written = contains(written, keys_within_pairs(choices, tf.gather(texts, places), count))
    costs = tf.cast(rank(choices), tf.int64) + (UNRANKED + 1) * tf.cast(~is_written, tf.int64)
    best = tf.where(is_written[:, 0], tf.constant(0, tf.int64), tf.argmin(costs, axis=1))
    mended = tf.gather(choices, best, batch_dims=1)
    return tokens._replace(words=tf.tensor_scatter_nd_update(tokens.words, places, mended))


def _meant(words: tf.Tensor) -> tf.Tensor:
    """Returns a row for each word: itself, then what `text.slips` lists, with some repeats."""
    lengths = tf.strings.length(words)[:, None]
    at = tf.minimum(tf.range(1, MOST_LETTERS + 1), lengths)
    texts = tf.broadcast_to(words[:, None], tf.shape(at))

    def part(begin: tf.Tensor, length: tf.Tensor | int) -> tf.Tensor:
        sizes = tf.broadcast_to(length, tf.shape(at))
        return tf.strings.substr(texts, tf.minimum(begin, lengths), sizes)[..., None]

    before, letter, after = part(0 * at, at), part(at, 1), part(at + 1, MOST_LETTERS)
    beside = {"": ["", ""]} | {key: [*keys, key][:2] for key, keys in BESIDE.items()}
    row = tf.argmax(tf.cast(letter == tf.constant(list(beside)), tf.int32), axis=2)
    kinds = [
        before + after,
        before + part(at + 1, 1) + letter + part(at + 2, MOST_LETTERS),
        before + tf.gather(list(beside.values()), row) + after,
        before + tf.constant(list(string.ascii_lowercase)) + letter + after,
    ]
    meant = tf.concat(kinds, axis=2)
    flat = tf.reshape(meant, [-1, MOST_LETTERS * tf.shape(meant)[2]])
    return tf.concat([words[:, None], flat], axis=1)
