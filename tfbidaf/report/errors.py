"""The wrong answers, as data for the page's script to filter and draw."""

from collections.abc import Sequence
from typing import Any

from tfbidaf.report.groups import Grouping
from tfbidaf.report.outcomes import Dataset, Outcome, disagree

KINDS = ["No overlap", "Partly right", "Gave no answer", "Answered an unanswerable question"]


def list_errors(
    data: Dataset, outcomes: Sequence[Outcome], first_words: Grouping, topics: Grouping
) -> dict[str, Any]:
    """Each passage is listed once. Spans count code points."""
    passages: dict[str, int] = {}
    errors = []
    for model, outcome in enumerate(outcomes):
        for at, example in enumerate(data.examples):
            if outcome.exact[at]:
                continue
            verdict, answer = outcome.verdicts[at], outcome.answers[at]
            kind = 3 if not example.answers else 2 if not answer else int(outcome.f1[at] > 0)
            errors.append(
                {
                    "model": model,
                    "kind": kind,
                    "word": int(first_words.of[at]),
                    "topic": int(topics.of[at]),
                    "id": example.id,
                    "question": " ".join(example.question.split()),
                    "passage": passages.setdefault(example.context, len(passages)),
                    "golds": list(dict.fromkeys(example.answers or ())),
                    "gold": example.span,
                    "answer": answer,
                    "predicted": (verdict.start, verdict.end) if answer else None,
                    "score": round(float(outcome.confidence[at]), 3),
                    "f1": round(float(outcome.f1[at])),
                    "unknown": outcome.unknown[at],
                    "others": _other_answers(outcomes, at, answer),
                }
            )
    return {"passages": list(passages), "errors": errors}


def _other_answers(outcomes: Sequence[Outcome], at: int, answer: str) -> list[dict[str, Any]]:
    """Lists the models that disagree with `answer` on the question `at`."""
    return [
        {
            "model": model,
            "answer": other.answers[at],
            "exact": bool(other.exact[at]),
            "f1": round(float(other.f1[at])),
        }
        for model, other in enumerate(outcomes)
        if disagree(answer, other.answers[at])
    ]
