"""Splits texts into tokens."""

from typing import NamedTuple

import tensorflow as tf

from tfbidaf.export.saved_model.re2 import for_re2
from tfbidaf.export.saved_model.spelling import hashes, is_among, plain, usual_case
from tfbidaf.text import patterns


class Tokens(NamedTuple):
    """The tokens of several texts, laid end to end."""

    words: tf.Tensor  # [tokens], strings.
    starts: tf.Tensor  # [tokens], in code points of the token's own text.
    ends: tf.Tensor  # [tokens], exclusive.
    blocks: tf.Tensor  # [tokens].
    splits: tf.Tensor  # [texts + 1]. Text i has the tokens splits[i] to splits[i + 1].

    def texts(self) -> tf.Tensor:
        """The text of each token."""
        return tf.searchsorted(self.splits, tf.range(tf.size(self.words)), "right") - 1


class Matches(NamedTuple):
    """`starts` and `ends` count from the start of the first text, so they rise over all texts."""

    pieces: tf.Tensor
    starts: tf.Tensor
    ends: tf.Tensor


def valid_utf8(texts: tf.Tensor) -> tf.Tensor:
    """Replaces broken byte sequences with U+FFFD."""
    return tf.raw_ops.UnicodeTranscode(input=texts, input_encoding="UTF-8", output_encoding="UTF-8")


def tokenize(texts: tf.Tensor) -> Tokens:
    """Tokenises a vector of valid UTF-8 strings."""
    pieces, starts, ends = find(patterns.TOKEN, texts)
    words, capitals = plain(pieces), find(patterns.CAPITALS, texts)
    begun, over = (
        tf.searchsorted(capitals.starts, ends),
        tf.searchsorted(capitals.ends, starts, "right"),
    )
    is_capitals = (begun > over) & (words == tf.strings.upper(words, encoding="utf-8"))
    origins = tf.pad(tf.cumsum(tf.strings.length(texts, unit="UTF8_CHAR")), [[1, 0]])
    blocks = _block_numbers(texts, origins, starts)
    text = tf.searchsorted(origins, starts, "right") - 1
    follows_stop = tf.pad(is_among(words, patterns.SENTENCE_ENDS), [[1, 0]])[:-1]
    opens_sentence = follows_stop | (text != tf.pad(text, [[1, 0]], constant_values=-1)[:-1])
    words = tf.where(is_capitals, usual_case(words, opens_sentence), words)

    lines = tf.searchsorted(find(patterns.LINE_BREAK, texts).ends, starts, "right")
    ends_block = (blocks != _next(blocks)) & (lines != _next(lines)) & (text == _next(text))
    needs_stop = ends_block & ~is_among(words, patterns.BLOCK_CLOSERS)
    slots = tf.where(tf.stack([tf.ones_like(needs_stop), needs_stop], axis=1))  # A token, its stop.
    is_stop = slots[:, 1] == 1
    words, starts, ends, blocks, text = (
        tf.gather(column, slots[:, 0]) for column in (words, starts, ends, blocks, text)
    )
    origin = tf.gather(origins, text)
    return Tokens(
        tf.where(is_stop, ".", words),
        tf.where(is_stop, ends, starts) - origin,
        ends - origin,
        blocks,
        tf.searchsorted(text, tf.range(tf.size(origins))),
    )


def keys_within_pairs(words: tf.Tensor, texts: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """Equal words get one key if their `texts` are one of `count` questions, or its passage."""
    return hashes(words) + tf.cast(tf.where(texts < count, texts, texts - count), tf.int64)


def _block_numbers(texts: tf.Tensor, origins: tf.Tensor, starts: tf.Tensor) -> tf.Tensor:
    paragraphs, markers = find(patterns.PARAGRAPH_GAP, texts).ends, find(patterns.MARKER, texts)
    paragraph = tf.add_n(
        [tf.searchsorted(at, markers.starts, "right") for at in (paragraphs, origins)]
    )
    items = tf.searchsorted(paragraph, paragraph, "right") - tf.searchsorted(paragraph, paragraph)
    edges = [paragraphs, markers.starts[items > 1], markers.ends[items > 1]]
    edges += [find(patterns.CELL_GAP, texts).ends]
    edges += [*find(patterns.BORDER, texts)[1:], *find(patterns.ROW, texts)[1:]]
    return tf.add_n([tf.searchsorted(offsets, starts, "right") for offsets in edges])


def _next(values: tf.Tensor) -> tf.Tensor:
    return tf.pad(values, [[0, 1]], constant_values=-1)[1:]


def find(pattern: str, texts: tf.Tensor) -> Matches:
    """RE2's ops give no offsets, so each match is fenced with NULs, and the pieces are measured."""
    texts = tf.strings.regex_replace(texts, r"\x00", "\x01")  # Every pattern takes the two alike.
    fenced = tf.strings.regex_replace(texts, for_re2(pattern), "\0\\0\0")
    where, pieces, _ = tf.raw_ops.StringSplitV2(input=fenced, sep="\0")  # Gap, match, gap, ...
    lengths = tf.strings.length(pieces, unit="UTF8_CHAR")
    chosen = tf.where(where[:, 1] % 2 == 1)[:, 0]
    ends = tf.gather(tf.cumsum(lengths), chosen)
    return Matches(tf.gather(pieces, chosen), ends - tf.gather(lengths, chosen), ends)
