"""Draws how often an answer is exactly right against its score, for the answers that are given."""

import argparse
import random
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import tfbidaf
from tfbidaf.cli import common
from tfbidaf.data.examples import Example
from tfbidaf.data.sources import read_examples
from tfbidaf.evaluation.scoring import rules_for, score_answer

_LEAST_IN_A_BIN = 20


def reliability(model: str, examples: list[Example]) -> np.ndarray:
    """Returns for each tenth of the scores their mean, the share that is right, and the count."""
    found = tfbidaf.load(model)([e.question for e in examples], [e.context for e in examples])
    rules = rules_for(examples)
    given = np.array(
        [
            (each["score"], score_answer(example.answers or (), each["answer"], rules)[0])
            for example, each in zip(examples, found, strict=True)
            if each["answer"]
        ]
    )
    bins = [given[np.minimum(given[:, 0] * 10 // 1, 9) == tenth] for tenth in range(10)]
    return np.array([(*own.mean(axis=0), len(own)) for own in bins if len(own) >= _LEAST_IN_A_BIN])


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["squad1", "squad2", "squad2-minilm"])
    parser.add_argument("--data", nargs="+", default=["squad/v1.1:validation"])
    parser.add_argument("--questions", type=common.positive, default=3000)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args(arguments)
    figure = Figure((4.2 * len(options.data), 4.2), dpi=130, layout="constrained")
    panels = figure.subplots(1, len(options.data), squeeze=False)[0]
    for source, axes in zip(options.data, panels, strict=True):
        examples = read_examples(source)
        sample = random.Random(0).sample(examples, min(options.questions, len(examples)))
        lacking = np.mean([not example.answers for example in sample])
        axes.plot([0, 1], [0, 1], "--", color="0.6", linewidth=1)
        for model, marker in zip(options.models, "os^Dv<>", strict=False):
            scores, right, counts = reliability(model, sample).T
            axes.plot(scores, right, marker=marker, markersize=4, label=model)
            gap, near = (
                np.average(abs(scores - right), weights=counts),
                np.interp(0.8, scores, right),
            )
            print(f"{source}, {model}: {near:.0%} right at a score of 0.8; mean gap {gap:.3f}")
        axes.set(xlabel="Score", ylabel="Share exactly right", xlim=(0, 1), ylim=(0, 1))
        axes.set_title(f"{lacking:.0%} of the questions have no answer", loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    panels[0].legend(loc="lower right", fontsize=9)
    figure.savefig(options.out)


if __name__ == "__main__":
    raise SystemExit(main())
