"""What the commands share: error handling, a quiet TensorFlow, and the options of a model."""

import argparse
import functools
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import tfbidaf
from tfbidaf import runtime
from tfbidaf.console import say

if TYPE_CHECKING:
    from tfbidaf.answering.reader import Reader

Arguments = Sequence[str] | None
DATA_HELP = "JSON, JSON Lines, CSV or TSV, or a tfds name such as squad/v1.1:validation"


def command(body: Callable[[Arguments], None]) -> Callable[..., int]:
    """Makes an entry point that turns a user's mistake into a message and an exit status."""

    @functools.wraps(body)
    def main(arguments: Arguments = None) -> int:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        os.environ["KERAS_BACKEND"] = "tensorflow"
        for name in ("tensorflow", "absl", "huggingface_hub"):
            logging.getLogger(name).addFilter(lambda record: record.levelno >= logging.ERROR)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            body(arguments)
        except (tfbidaf.TfbidafError, OSError) as error:
            say(f"Error: {error}")
            return 1
        except KeyboardInterrupt:
            return 130
        return 0

    return main


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not '{text}'")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser, group: Any = None) -> None:
    """In a `group` of alternatives, `--model` has no default."""
    (group or parser).add_argument(
        "--model",
        default=None if group else "squad1",
        help="a run folder, or the bundled reader squad1" + ("" if group else " (the default)"),
    )
    parser.add_argument(
        "--vectors", metavar="DIR", help="a local copy of a bundled reader's frozen vectors"
    )
    parser.add_argument(
        "--threshold", type=float, help="when to abstain, for a model that was trained to"
    )


def load_reader(options: argparse.Namespace) -> "Reader":
    runtime.keep_freed_memory()
    return tfbidaf.load(options.model, vectors=options.vectors, threshold=options.threshold)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
