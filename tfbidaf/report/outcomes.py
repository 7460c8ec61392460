"""What the analyses need to know about a data set, and about each model's answers to it."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tfbidaf.answering.reader import Reader
from tfbidaf.data.examples import Example
from tfbidaf.evaluation import scoring
from tfbidaf.evaluation.verdicts import Verdict, collect_verdicts, score_verdicts
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.text.tokenizer import tokenize


@dataclasses.dataclass(frozen=True)
class Dataset:
    """Each array has an entry for each example. Lengths count tokens.

    Attributes:
        answer_lengths: Of the first gold answer, and 0 where there is none.
        positions: Where the answer starts, as a share of the passage's characters, or NaN.
    """

    examples: Sequence[Example]
    questions: list[list[str]]
    answers: list[list[str]]
    context_lengths: np.ndarray
    answer_lengths: np.ndarray
    positions: np.ndarray
    answerable: np.ndarray


@dataclasses.dataclass(frozen=True)
class Outcome:
    """One model's results. `exact` and `f1` are percentages, for each example.

    Attributes:
        confidence: The `score` of each answer as given, which may be no answer.
        unknown: For each example, the words of its question and gold answer that have no vector.
        history: The rows of its run's history, with the `examples` seen up to each.
    """

    name: str
    reader: Reader
    verdicts: list[Verdict]
    answers: list[str]
    scores: scoring.Scores
    exact: np.ndarray
    f1: np.ndarray
    lengths: np.ndarray
    confidence: np.ndarray
    unknown: list[list[str]]
    history: list[dict[str, float]]


def describe(examples: Sequence[Example]) -> Dataset:
    passages = list(dict.fromkeys(example.context for example in examples))
    lengths = dict(zip(passages, map(len, _tokens(passages)), strict=True))
    answers = _tokens([example.answers[0] if example.answers else "" for example in examples])
    return Dataset(
        examples,
        _tokens([example.question for example in examples]),
        answers,
        np.array([lengths[example.context] for example in examples]),
        np.array([len(answer) for answer in answers]),
        np.array([e.span[0] / len(e.context) if e.span else np.nan for e in examples]),
        np.array([bool(example.answers) for example in examples]),
    )


def examine(name: str, reader: Reader, folder: Path, data: Dataset) -> Outcome:
    verdicts, threshold = collect_verdicts(reader, data.examples), reader.threshold
    answers = [verdict.answer(threshold) for verdict in verdicts]
    rules = scoring.rules_for(data.examples)
    pairs = zip(data.examples, answers, strict=True)
    exact, f1 = (
        100 * np.array([scoring.score_answer(e.answers or (), a, rules) for e, a in pairs]).T
    )
    scores = score_verdicts(data.examples, verdicts, threshold)
    if reader.abstains:
        scores["threshold"] = threshold
    run = RunFolder(folder)
    history = run.history()
    batch_size = run.config().training.batch_size if history else 0
    return Outcome(
        name,
        reader,
        verdicts,
        answers,
        scores,
        exact,
        f1,
        np.array([len(tokens) for tokens in _tokens(answers)]),
        np.array([v.score if a else v.no_answer for v, a in zip(verdicts, answers, strict=True)]),
        _unknown_words(reader, data),
        [{**row, "examples": row["step"] * batch_size} for row in history],
    )


def disagree(answer: str, other: str) -> bool:
    """Whether two answers differ in more than what scoring ignores, such as an article."""
    return not scoring.score_answer([answer], other, "1.1")[0]


def _unknown_words(reader: Reader, data: Dataset) -> list[list[str]]:
    texts = [dict.fromkeys(q + a) for q, a in zip(data.questions, data.answers, strict=True)]
    return [[w for w in text if w[0].isalnum() and not reader.knows(w)] for text in texts]


def _tokens(texts: Sequence[str]) -> list[list[str]]:
    return [tokenize(text).words for text in texts]
