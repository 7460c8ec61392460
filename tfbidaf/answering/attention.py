"""Reads the attention weights that a model used for one question."""

from typing import TypedDict

import numpy as np

from tfbidaf.answering.network import Member
from tfbidaf.errors import TfbidafError
from tfbidaf.text import windows
from tfbidaf.text.tokenizer import Tokens, tokenize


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
    asked, passage = tokenize(question), tokenize(context)
    if not (asked.words and passage.words):
        raise NoAttentionError("The question or the context is empty, so nothing is attended to.")
    token = np.searchsorted(passage.starts, near)
    cuts = windows.for_answering(passage, member.text)
    window = [each for each in cuts if each.start + each.owned_from <= token][-1]
    shown = slice(window.start, window.start + window.length)
    words = member.reads(asked.words, [passage.words])
    outputs = member.network(member.describer.batch([passage.words[shown]], [words]))
    if "to_question" not in outputs:
        raise NoAttentionError("This model does not attend from the context to the question.")
    spans = _spans(passage)[shown]
    return Attention(
        question_tokens=[question[start:end] for start, end in _spans(asked)],
        context_tokens=[context[start:end] for start, end in spans],
        context_spans=spans,
        context_to_question=outputs["to_question"][0],
        question_to_context=outputs["to_context"][0] if "to_context" in outputs else None,
    )


def _spans(tokens: Tokens) -> list[tuple[int, int]]:
    return list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
