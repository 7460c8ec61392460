"""Scores a fixed sample of questions on their own paragraphs, and then on their whole articles."""

import argparse
import random
from collections import defaultdict

from tfbidaf.cli import common
from tfbidaf.data.sources import read_examples
from tfbidaf.evaluation import scoring


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="squad/v1.1:validation", help="data with titles")
    parser.add_argument("--questions", type=common.positive, default=1000)
    common.add_model_options(parser)
    options = parser.parse_args(arguments)
    examples = read_examples(options.data)
    articles: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        articles[example.title][example.context] = None
    sample = random.Random(0).sample(examples, min(options.questions, len(examples)))
    reader = common.load_reader(options)
    for name, contexts in (
        ("paragraph", [example.context for example in sample]),
        ("article", ["\n\n".join(articles[example.title]) for example in sample]),
    ):
        answers = [found["answer"] for found in reader([e.question for e in sample], contexts)]
        print(f"{name}: {scoring.summary(scoring.score(sample, answers))}")


if __name__ == "__main__":
    raise SystemExit(main())
