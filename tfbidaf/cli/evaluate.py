"""Scores a model, or a file of predictions, by the official SQuAD rules."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from tfbidaf import scoring
from tfbidaf.cli import common
from tfbidaf.console import say
from tfbidaf.data.examples import require_labels, require_unique_ids
from tfbidaf.data.sources import read_examples, read_predictions


@common.command
def main(arguments: common.Arguments) -> None:
    options = _parser().parse_args(arguments)
    examples = read_examples(options.data)
    require_labels(examples, options.data)
    require_unique_ids(examples, options.data)
    predictions: Sequence[str | None]
    if options.model:
        reader = common.load_reader(options)
        answers = reader([e.question for e in examples], [e.context for e in examples])
        predictions = [answer["answer"] for answer in answers]
    else:
        by_id = read_predictions(options.predictions)
        predictions = [by_id.get(example.id) for example in examples]
    scores = scoring.score(examples, predictions, options.by_character)
    unit = ", with F1 by characters" if options.by_character else ""
    say(f"Scored by the SQuAD {scoring.rules_for(examples)} rules{unit}.")
    if missing := [e.id for e, text in zip(examples, predictions, strict=True) if text is None]:
        say(f"Predictions missing, each scored 0: {len(missing):,} (the first: '{missing[0]}').")
    if options.json:
        common.print_json(scores)
        return
    print(scoring.summary(scores))
    if "NoAns_total" in scores and "HasAns_total" in scores:
        for group in ("HasAns", "NoAns"):
            part = {key: scores[f"{group}_{key}"] for key in ("exact", "f1", "total")}
            print(f"{group}: {scoring.summary(part)}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-evaluate", description=__doc__)
    parser.add_argument("--data", required=True, metavar="FILE", help=common.DATA_HELP)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--predictions", type=Path, metavar="FILE", help="JSON: {id: answer}")
    common.add_model_options(parser, source)
    parser.add_argument("--json", action="store_true", help="print the official scorer's keys")
    parser.add_argument(
        "--by-character",
        action="store_true",
        help="count F1 by characters, for Chinese or Japanese (not the official F1)",
    )
    return parser
