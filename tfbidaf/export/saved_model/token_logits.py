"""Runs one model over passages of any length, a few windows at a time."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tfbidaf.config.schema import TextConfig
from tfbidaf.export.saved_model import windows
from tfbidaf.export.saved_model.slips import mend_slips
from tfbidaf.export.saved_model.tokenizer import Tokens
from tfbidaf.export.saved_model.word_prior import window_lifts, word_prior
from tfbidaf.export.saved_model.word_table import WordDescriber
from tfbidaf.model.inputs import model_inputs, padded_rows

Tensors = dict[str, tf.Tensor]

_WINDOWS_AT_ONCE = 32


class Member(NamedTuple):
    """One model of a reader. `network` maps the model's inputs to its outputs."""

    network: Callable[[Tensors], Tensors]
    describer: WordDescriber
    text: TextConfig
    abstains: bool = False


class TokenLogits(NamedTuple):
    """Each token takes its values from the one window that owns it."""

    places: tf.Tensor  # In the tokens of all questions and passages, `[T]`.
    logits: tf.Tensor  # For the start and the end, `[2, T]`.
    odds: tf.Tensor | None  # The window's log-odds of no answer, `[2, T]`.


def token_logits(member: Member, tokens: Tokens, count: tf.Tensor) -> TokenLogits:
    """Reads each passage whose question has words. `tokens` starts with the `count` questions."""
    if member.text.mend_slips:
        tokens = mend_slips(tokens, count, member.describer.rank)
    words, indices = tf.unique(tokens.words)
    table, rows = member.describer(words), indices + 1
    lengths = tokens.splits[1:] - tokens.splits[:-1]
    cuts = windows.cut(tokens, count, member.text)

    def read_some(first: tf.Tensor) -> list[tf.Tensor]:
        some = windows.Windows(*(column[first : first + _WINDOWS_AT_ONCE] for column in cuts))
        question_starts = tf.gather(tokens.splits, some.passage)
        question_lengths = tf.gather(lengths, some.passage)
        width = tf.reduce_max(some.length)
        context = padded_rows(rows, some.start, some.length, width)
        question = padded_rows(
            rows, question_starts, question_lengths, tf.reduce_max(question_lengths)
        )
        outputs = member.network(model_inputs(table, context, question))
        columns = tf.range(width)
        owned = tf.where(
            (columns >= tf.expand_dims(some.owned_from, 1))
            & (columns < tf.expand_dims(some.owned_to, 1))
        )
        places = tf.expand_dims(some.start, 1) + columns
        found = [first + tf.cast(owned[:, 0], tf.int32)]
        found += [tf.gather_nd(each, owned) for each in (places, outputs["start"], outputs["end"])]
        if member.abstains:
            found += tf.unstack(tf.gather(outputs["no_answer"], owned[:, 0]), 2, axis=1)
        return found

    types = [tf.int32] * 2 + [tf.float32] * (4 if member.abstains else 2)
    owners, places, start, end, *odds = collect(
        read_some, tf.size(cuts.start), _WINDOWS_AT_ONCE, types
    )
    logits = tf.stack([start, end])
    if member.text.word_prior:
        prior = tf.gather(word_prior(tokens, count, member.text), places)
        logits += window_lifts(logits, prior, owners)
    return TokenLogits(places, logits, tf.stack(odds) if odds else None)


def collect(
    body: Callable[[tf.Tensor], list[tf.Tensor]], end: tf.Tensor, step: int, types: list[tf.DType]
) -> list[tf.Tensor]:
    """Joins the vectors that `body` returns for each of `range(0, end, step)`, one at a time."""

    def extend(at: tf.Tensor, *joined: tf.Tensor) -> list[tf.Tensor]:
        return [at + step, *(tf.concat(pair, 0) for pair in zip(joined, body(at), strict=True))]

    return tf.while_loop(
        lambda at, *_: at < end,
        extend,
        [tf.constant(0), *(tf.zeros([0], dtype) for dtype in types)],
        shape_invariants=[tf.TensorShape([]), *[tf.TensorShape([None])] * len(types)],
        parallel_iterations=1,
    )[1:]
