"""The plain spelling of tokens. TensorFlow cannot normalise Unicode, so this is done by tables."""

import functools
import unicodedata
from collections.abc import Iterable

import numpy as np
import tensorflow as tf

from tfbidaf.text import spelling
from tfbidaf.text.patterns import WORD_BREAK

_POINTS = 2**21
_COMPOSING_POINTS = 0x20000  # No later character has parts.
_MOST_MARKS = 3  # On one letter.


def plain(tokens: tf.Tensor) -> tf.Tensor:
    tokens = tf.strings.regex_replace(tokens, WORD_BREAK, "")
    for ligature, letters in spelling.LIGATURES.items():
        tokens = tf.strings.regex_replace(tokens, ligature, letters)
    splits, points = decode(tokens)
    pairs, letters = map(tf.constant, _compositions())
    for _ in range(_MOST_MARKS):
        token = tf.searchsorted(splits, tf.range(tf.size(points)), side="right")
        wide = tf.cast(points, tf.int64)
        with_next = wide * _POINTS + tf.pad(wide, [[0, 1]])[1:]
        row = tf.minimum(tf.searchsorted(pairs, with_next), tf.size(pairs) - 1)
        joins = (tf.gather(pairs, row) == with_next) & (token == tf.pad(token, [[0, 1]])[1:])
        points = tf.where(joins, tf.gather(letters, row), points)
        splits, points = _keep(splits, points, ~tf.pad(joins, [[1, 0]])[:-1])
    return _encode(splits, points)


def lower(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(words, encoding="utf-8")


def bare(words: tf.Tensor) -> tf.Tensor:
    splits, points = decode(lower(words))
    table = np.arange(max(spelling.UNACCENTED) + 1, dtype=np.int32)
    table[list(spelling.UNACCENTED)] = list(map(ord, spelling.UNACCENTED.values()))
    bases = tf.where(points < len(table), tf.gather(table, points % len(table)), points)
    is_accent = (points >= spelling.ACCENTS.start) & (points < spelling.ACCENTS.stop)
    return _encode(*_keep(splits, bases, ~is_accent))


def usual_case(capitals: tf.Tensor, opens_sentence: tf.Tensor) -> tf.Tensor:
    words = lower(capitals)
    is_name = ~is_among(words, spelling.lower_case_words())
    is_latin = tf.strings.regex_full_match(bare(words), "[a-z]+")
    rest = tf.strings.regex_replace(words, "^.", "")
    capitalised = tf.strings.upper(tf.strings.substr(words, 0, 1, unit="UTF8_CHAR"), "utf-8") + rest
    return tf.where(is_latin & (opens_sentence | is_name), capitalised, words)


def is_among(words: tf.Tensor, choices: Iterable[str]) -> tf.Tensor:
    """Searches sorted hashes, which unlike a lookup table need no setting up."""
    return contains(hashes(sorted(choices)), hashes(words))


def hashes(words: tf.Tensor) -> tf.Tensor:
    """They leave room in an int64 for an int32 to be added."""
    return tf.strings.to_hash_bucket_fast(words, 2**62)


def contains(listed: tf.Tensor, given: tf.Tensor) -> tf.Tensor:
    """Whether each of the `given` numbers, of any shape, is in the vector `listed`."""
    listed, flat = tf.sort(listed), tf.reshape(given, [-1])
    found = tf.searchsorted(listed, flat, "right") > tf.searchsorted(listed, flat)
    return tf.reshape(found, tf.shape(given))


def decode(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns where each word begins, and all their code points."""
    return tf.raw_ops.UnicodeDecode(input=words, input_encoding="UTF-8", Tsplits=tf.int32)


def _encode(splits: tf.Tensor, points: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.UnicodeEncode(
        input_values=points, input_splits=splits, output_encoding="UTF-8"
    )


def _keep(splits: tf.Tensor, points: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    before = tf.pad(tf.cumsum(tf.cast(kept, tf.int32)), [[1, 0]])
    return tf.gather(before, splits), tf.gather(points, tf.where(kept)[:, 0])


@functools.cache
def _compositions() -> tuple[np.ndarray, np.ndarray]:
    """Returns each pair of code points that makes one, as one sorted number, and what it makes."""
    parts = {c: unicodedata.normalize("NFD", c) for c in map(chr, range(_COMPOSING_POINTS))}
    bases = {own[0] for own in parts.values() if len(own) > 1}
    marks = {mark for own in parts.values() for mark in own[1:]}
    firsts = [c for c, own in parts.items() if own[0] in bases]
    seconds = [c for c, own in parts.items() if own[0] in marks]
    table = [
        (ord(first) * _POINTS + ord(second), ord(letter))
        for first in firsts
        for second in seconds
        if (letter := spelling.composed(first, second))
    ]
    pairs, letters = np.array(table, np.int64).T
    return pairs, letters.astype(np.int32)
