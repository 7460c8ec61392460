"""Puts the report together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tfbidaf.evaluation import scoring
from tfbidaf.report import errors, groups, plots
from tfbidaf.report.intervals import difference, estimate
from tfbidaf.report.outcomes import Dataset, Outcome, disagree
from tfbidaf.report.pages import attention_view, write_page

_ATTENTION_EXAMPLES = 3
_LEGIBLE_TOKENS = 55  # A heat map of about this many columns fits the page.


def write_report(
    path: Path, source: str, data: Dataset, outcomes: Sequence[Outcome], topics: int, rank: int
) -> None:
    first_words, by_topic = groups.by_first_word(data), groups.by_topic(data, topics, rank)
    groupings = {"word": first_words, "length": groups.by_answer_length(data), "topic": by_topic}
    tables = {name: groups.score_groups(each, data, outcomes) for name, each in groupings.items()}
    with plots.style():
        figures = {name: plots.group_scores(rows, outcomes) for name, rows in tables.items()}
        figures["data"] = plots.histograms(data)
        figures["lengths"] = plots.answer_lengths(data, outcomes)
        figures["calibration"] = plots.calibration(outcomes)
        if any(outcome.history for outcome in outcomes):
            figures["curves"] = plots.learning_curves(outcomes)
        if any("threshold" in outcome.scores for outcome in outcomes):
            figures["no_answer"] = plots.no_answer_probabilities(data, outcomes)
    write_page(
        path,
        "report.html",
        source=source,
        rules=scoring.rules_for(data.examples),
        questions=len(data.examples),
        unanswerable=int((~data.answerable).sum()),
        passages=len({example.context for example in data.examples}),
        models=[_model_summary(data, outcome) for outcome in outcomes],
        comparisons=[_comparison(outcome, outcomes[0]) for outcome in outcomes[1:]],
        tables=tables,
        figures=figures,
        attention=_attention(data, outcomes, first_words),
        filters={
            "model": [outcome.name for outcome in outcomes],
            "kind": errors.KINDS,
            "word": first_words.names,
            "topic": by_topic.names,
        },
        errors=errors.list_errors(data, outcomes, first_words, by_topic),
    )


def _model_summary(data: Dataset, outcome: Outcome) -> dict[str, Any]:
    answered = np.array([bool(answer) for answer in outcome.answers])
    score, right, count = groups.reliability(outcome)
    has_unknown = np.array([bool(words) for words in outcome.unknown])
    return {
        "name": outcome.name,
        "scores": outcome.scores,
        "exact": estimate(outcome.exact),
        "f1": estimate(outcome.f1),
        "has_history": bool(outcome.history),
        "choices": [
            int((kind & choice).sum())
            for kind in (data.answerable, ~data.answerable)
            for choice in (answered, ~answered)
        ],
        "calibration_error": np.average(np.abs(score - right), weights=count),
        "by_vocabulary": [
            (int(members.sum()), estimate(outcome.f1[members]) if members.any() else None)
            for members in (has_unknown & data.answerable, ~has_unknown & data.answerable)
        ],
    }


def _comparison(outcome: Outcome, baseline: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "exact": difference(outcome.exact, baseline.exact),
        "f1": difference(outcome.f1, baseline.f1),
        "disagreements": sum(map(disagree, outcome.answers, baseline.answers)),
        "better": int((outcome.f1 > baseline.f1).sum()),
        "worse": int((outcome.f1 < baseline.f1).sum()),
    }


def _attention(
    data: Dataset, outcomes: Sequence[Outcome], first_words: groups.Grouping
) -> list[dict[str, Any]]:
    """Takes a question for each of the commonest first words, by passage length and not result."""
    shown = []
    for group in range(min(_ATTENTION_EXAMPLES, len(first_words.names))):
        members = np.flatnonzero(first_words.of == group)
        distance = np.abs(data.context_lengths[members] - _LEGIBLE_TOKENS)
        example = data.examples[members[np.lexsort([distance, ~data.answerable[members]])[0]]]
        texts = example.question, example.context
        views = [attention_view(each.reader, *texts, each.reader(*texts)) for each in outcomes]
        shown.append({"example": example, "views": views})
    return shown
