"""Reads the attention weights that a model used for one question."""

import warnings
from typing import TypedDict

import numpy as np
import tensorflow as tf

from tfbidaf.answering.batching import text_tensor
from tfbidaf.answering.reading import Member
from tfbidaf.errors import TfbidafError
from tfbidaf.text import windows
from tfbidaf.text.inputs import model_inputs
from tfbidaf.text.tokenizer import tokenize


class Attention(TypedDict):
    """The weights over N tokens of the context and the M of the question.

    Attributes:
        context_spans: Each context token's start and end in the context, in code points.
        context_to_question: `[N, M]`. A row says which question words that token attends to.
        question_to_context: `[N]`, or `None` for dot attention, which has no such weights.
    """

    question_tokens: list[str]
    context_tokens: list[str]
    context_spans: list[tuple[int, int]]
    context_to_question: np.ndarray
    question_to_context: np.ndarray | None


class NoAttentionError(TfbidafError):
    """There are no weights to show."""


def read_attention(member: Member, question: str, context: str, near: int) -> Attention:
    """Of a long context, reads the window that owns the character at `near`."""
    tokens = tokenize(text_tensor([question, context]))
    _, asked, total = tokens.splits.numpy().tolist()
    if not 0 < asked < total:
        raise NoAttentionError("The question or the context is empty, so nothing is attended to.")
    spans = list(zip(tokens.starts.numpy().tolist(), tokens.ends.numpy().tolist(), strict=True))
    cuts = windows.cut(tf.constant([total - asked]), member.text)
    token = np.searchsorted(tokens.starts[asked:], near)
    window = np.searchsorted(cuts.start + cuts.owned_from, token, "right") - 1
    first = asked + int(cuts.start[window])
    last = first + int(cuts.length[window])

    words = tf.concat([tokens.words[:asked], tokens.words[first:last]], axis=0)
    distinct, places = tf.unique(words)
    rows = tf.expand_dims(places + 1, 0)
    inputs = model_inputs(member.describer(distinct), rows[:, asked:], rows[:, :asked])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are using a softmax")  # Of a one-word text.
        outputs = {name: value.numpy()[0] for name, value in member.network(inputs).items()}
    if "to_question" not in outputs:
        raise NoAttentionError("This model does not attend from the context to the question.")
    return Attention(
        question_tokens=[question[start:end] for start, end in spans[:asked]],
        context_tokens=[context[start:end] for start, end in spans[first:last]],
        context_spans=spans[first:last],
        context_to_question=outputs["to_question"],
        question_to_context=outputs.get("to_context"),
    )
