"""Runs one model over passages of any length, a few windows at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfbidaf.answering.batching import Batching, in_batches
from tfbidaf.answering.network import Member
from tfbidaf.answering.word_prior import window_lifts, word_prior
from tfbidaf.text import windows
from tfbidaf.text.tokenizer import Tokens

_BATCHING = Batching("windows", items=16, size=2048)  # Tokens. More would outgrow the CPU's caches.


class _Row(NamedTuple):
    query: int
    question: list[str]
    passage: list[str]
    window: windows.Window


def token_logits(
    member: Member, queries: Sequence[tuple[Tokens, Sequence[Tokens]]]
) -> list[np.ndarray]:
    """Takes each question and its passages, none of the questions empty.

    Returns for each question `[2, tokens]` logits, for the start and the end, over its passages
    end to end. Each token has those of the window that owns it. If the model can abstain, two
    more rows hold that window's log-odds of no answer.
    """
    texts = [[passage.words for passage in passages] for _, passages in queries]
    asked = [member.reads(query[0].words, text) for query, text in zip(queries, texts, strict=True)]
    rows = [
        _Row(number, asked[number], passage.words, window)
        for number, (_, passages) in enumerate(queries)
        for passage in passages
        for window in windows.for_answering(passage, member.text)
    ]

    def run(batch: list[_Row]) -> list[np.ndarray]:
        contexts = [passage[at : at + length] for _, _, passage, (at, length, _, _) in batch]
        outputs = member.network(member.describer.batch(contexts, [row.question for row in batch]))
        values = np.empty((4 if member.abstains else 2, *outputs["start"].shape), np.float32)
        values[0], values[1] = outputs["start"], outputs["end"]
        if member.abstains:
            values[2:] = outputs["no_answer"].T[:, :, None]
        return [
            values[:, at, row.window.owned_from : row.window.owned_to]
            for at, row in enumerate(batch)
        ]

    sizes = [row.window.length + len(row.question) for row in rows]
    parts: list[list[np.ndarray]] = [[] for _ in queries]
    for row, values in zip(rows, in_batches(run, rows, sizes, _BATCHING), strict=True):
        parts[row.query].append(values)
    found = [np.concatenate(own, axis=1) for own in parts]
    if member.text.word_prior:
        for logits, own, question, text in zip(found, parts, asked, texts, strict=True):
            if len(own) > 1:
                prior = word_prior(question, text, member.text)
                logits[:2] += window_lifts(logits[:2], prior, [part.shape[1] for part in own])
    return found
