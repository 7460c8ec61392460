"""Fits a reader's two thresholds on its held-out training articles, and scores both on dev data.

One has the best F1 where half of the questions are unanswerable, as in SQuAD 2.0's test sets. The
other suits people, whose questions mostly have an answer.
"""

import argparse
import dataclasses
import random
from collections.abc import Sequence

import numpy as np
from tabulate import tabulate

from tfbidaf.answering.reader import declines
from tfbidaf.cli import common
from tfbidaf.data.examples import Example, hold_out
from tfbidaf.data.sources import read_examples
from tfbidaf.evaluation.thresholds import fit_threshold
from tfbidaf.evaluation.verdicts import Verdict, collect_verdicts, score_verdicts

_HEADINGS = ("Fitted for", "Threshold", "EM", "F1", "Answerable", "Unanswerable", "Unrelated")


def unrelated(examples: Sequence[Example], count: int) -> list[Example]:
    """Asks questions of a passage from another article."""
    draw, asked = random.Random(0), []
    for example in draw.sample(examples, min(count, len(examples))):
        other = draw.choice([each for each in examples if each.title != example.title])
        asked.append(dataclasses.replace(example, context=other.context, answers=(), span=None))
    return asked


def answerable(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [each for example, each in zip(examples, verdicts, strict=True) if example.answers]


def declined(verdicts: Sequence[Verdict], threshold: float) -> str:
    return f"{np.mean([declines(each.no_answer, threshold) for each in verdicts]):.1%}"


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", default="squad/v2.0:train", help="what the reader trained on")
    parser.add_argument("--holdout", type=float, required=True, help="its data.holdout")
    parser.add_argument("--data", default="squad/v2.0:validation", help="data with titles")
    parser.add_argument(
        "--declined", type=float, default=0.08, help="of held-out questions that have an answer"
    )
    parser.add_argument("--unrelated", type=common.positive, default=1000, help="questions")
    common.add_model_options(parser)
    options = parser.parse_args(arguments)
    reader, dev = common.load_reader(options), read_examples(options.data)
    held = hold_out(read_examples(options.train), options.holdout)[1]
    fitting = collect_verdicts(reader, held)
    doubts = [each.no_answer for each in answerable(held, fitting)]
    thresholds = {
        "The benchmark": fit_threshold(held, fitting, unanswerable_share=0.5) or 0,
        "People": np.quantile(doubts, 1 - options.declined),
    }
    verdicts = collect_verdicts(reader, dev)
    groups = (
        answerable(dev, verdicts),
        [each for example, each in zip(dev, verdicts, strict=True) if not example.answers],
        collect_verdicts(reader, unrelated([e for e in dev if e.answers], options.unrelated)),
    )
    rows = []
    for name, exact in thresholds.items():
        threshold = round(float(exact), 3)
        scores = score_verdicts(dev, verdicts, threshold)
        shares = (declined(group, threshold) for group in groups)
        rows.append((name, threshold, f"{scores['exact']:.2f}", f"{scores['f1']:.2f}", *shares))
    print(f"Fitted on {len(held):,} questions. The last three columns are the shares declined.")
    print(tabulate(rows, _HEADINGS, "github", disable_numparse=True))


if __name__ == "__main__":
    raise SystemExit(main())
