"""Prints a SavedModel's answers to a data file as `{id: answer}`, for `tfbidaf-evaluate`."""

import argparse

from tfbidaf.cli.common import Arguments, command, print_json
from tfbidaf.console import progress
from tfbidaf.data.sources import read_examples

BATCH = 32


@command
def main(arguments: Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("savedmodel")
    parser.add_argument("data")
    options = parser.parse_args(arguments)
    examples = sorted(read_examples(options.data), key=lambda example: len(example.context))

    import tensorflow as tf

    serve = tf.saved_model.load(options.savedmodel).signatures["serving_default"]
    answers: dict[str, str] = {}
    for at in progress("Answering", iterable=range(0, len(examples), BATCH), unit=" batches"):
        batch = examples[at : at + BATCH]
        found = serve(
            question=tf.constant([example.question for example in batch]),
            context=tf.constant([example.context for example in batch]),
        )
        answers |= {e.id: a.decode() for e, a in zip(batch, found["answer"].numpy(), strict=True)}
    print_json(answers)


if __name__ == "__main__":
    raise SystemExit(main())
