"""Finds each question's best spans, with one model or with the average of several.

The passages of a question are decoded as a whole, so their scores can be compared.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfbidaf.answering import spans
from tfbidaf.answering.batching import Batching, in_batches
from tfbidaf.answering.distributions import Distribution, average, normalise
from tfbidaf.answering.network import Member
from tfbidaf.answering.token_logits import token_logits
from tfbidaf.text.patterns import BORDERS
from tfbidaf.text.tokenizer import Tokens, tokenize
from tfbidaf.text.word_table import number

NO_ANSWER = (0, 0)
_BATCHING = Batching("questions", items=32, size=100_000)  # Characters.


class Query(NamedTuple):
    """`gold` is a span of the one passage, or `NO_ANSWER`, whose likelihood is wanted."""

    question: str
    passages: Sequence[str]
    gold: tuple[int, int] | None = None


class Found(NamedTuple):
    """A span in code points. Its `score` includes the chance that there is an answer."""

    passage: int
    start: int
    end: int
    score: float


class Prediction(NamedTuple):
    """`nll` is infinite where the gold has no probability, and NaN from a model that diverged."""

    spans: list[Found]
    no_answer: float
    nll: float


def predict(members: Sequence[Member], queries: Sequence[Query], k: int) -> list[Prediction]:
    tokens_of = functools.lru_cache(_BATCHING.items)(tokenize)  # Questions share passages.

    def run(batch: list[Query]) -> list[Prediction]:
        texts = [(tokenize(q.question), [*map(tokens_of, q.passages)]) for q in batch]
        readable = {
            at: (question, passages)
            for at, (question, passages) in enumerate(texts)
            if question.words and any(passage.words for passage in passages)
        }
        logits = [token_logits(member, list(readable.values())) for member in members]
        with np.errstate(invalid="ignore"):
            found = {
                at: _decode(members, average([*map(normalise, own)]), texts[at][1], batch[at], k)
                for at, *own in zip(readable, *logits, strict=True)
            }
        return [found.get(at) or _nothing(members, query) for at, query in enumerate(batch)]

    return in_batches(run, queries, [sum(map(len, q.passages)) for q in queries], _BATCHING)


def _decode(
    members: Sequence[Member], belief: Distribution, passages: list[Tokens], query: Query, k: int
) -> Prediction:
    starts = np.concatenate([passage.starts for passage in passages])
    ends = np.concatenate([passage.ends for passage in passages])
    owners = np.arange(len(passages)).repeat([len(passage.words) for passage in passages])
    blocks = np.concatenate([passage.blocks for passage in passages]) + (
        owners.astype(np.int64) << 32
    )
    numbers: dict[str, int] = {}
    words = np.array(number(numbers, (word for passage in passages for word in passage.words)))
    may_answer = ends > starts  # An added full stop has no width.
    for border in filter(numbers.__contains__, BORDERS):
        may_answer &= words != numbers[border]
    logits = np.where(may_answer, belief.tokens, -np.inf)
    way, longest = spans.decoding([member.text for member in members])
    if way == "independent":
        best = spans.independent_span(logits, blocks)
    else:
        best = spans.best_spans(logits, words, blocks, longest, k, way == "length_prior")
    nll = math.inf
    if gold := query.gold:
        overlaps = None if gold == NO_ANSWER else (ends > gold[0]) & (starts < gold[1])
        nll = belief.negative_log_likelihood(overlaps)
    answerable = belief.answerable()
    found = [
        Found(int(owners[first]), int(starts[first]), int(ends[last]), probability * answerable)
        for first, last, probability in best
    ]
    return Prediction(found, belief.no_answer(best[0].probability if best else 0), nll)


def _nothing(members: Sequence[Member], query: Query) -> Prediction:
    """For a question without words, or with only such passages."""
    abstains = any(member.abstains for member in members)
    return Prediction([], float(abstains), 0 if abstains and query.gold == NO_ANSWER else math.inf)
