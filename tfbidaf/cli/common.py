"""What the commands share: error handling, a quiet TensorFlow, and options."""

import argparse
import functools
import io
import json
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tfbidaf
from tfbidaf import runtime
from tfbidaf.cli import messages, pipes
from tfbidaf.collection.collection import DEFAULT_MODEL
from tfbidaf.config.yaml_file import parse_yaml
from tfbidaf.console import log
from tfbidaf.report.replacing import require_replaceable

Arguments = Sequence[str] | None
DATA_HELP = (
    "JSON, JSON Lines, CSV, TSV, .xlsx or Parquet, or a tfds name such as squad/v1.1:validation"
)


def command(body: Callable[[Arguments], None]) -> Callable[..., int]:
    """Makes an entry point that turns a user's mistake into a message and an exit status."""

    @functools.wraps(body)
    def main(arguments: Arguments = None) -> int:
        runtime.quieten_libraries()
        os.environ["KERAS_BACKEND"] = "tensorflow"
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with messages.shown():
            try:
                with pipes.flushed():
                    body(arguments)
            except (tfbidaf.TfbidafError, OSError) as error:
                if pipes.silence_closed() and isinstance(error, BrokenPipeError):
                    return pipes.CLOSED_STATUS
                log.error(f"Error: {error}")
                return 1
            except ModuleNotFoundError as error:
                log.error(
                    f"Error: This needs {error.name}, which the slim install lacks. In tfbidaf's "
                    "folder, run pip install './tools/slim[documents]' to read documents, "
                    "'./tools/slim[ask]' to ask and serve them too, or pip install . for "
                    "everything."
                )
                return 1
            except KeyboardInterrupt:
                return 130
        return 0

    return main


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not '{text}'")
    return int(text)


def page(text: str) -> Path:
    """The suffix is required, so that a slip cannot overwrite a data file."""
    path = Path(text).expanduser()
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise argparse.ArgumentTypeError(f"must name a file that ends in .html, not '{text}'")
    try:
        require_replaceable(path)
    except tfbidaf.TfbidafError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path


def add_training_options(parser: argparse.ArgumentParser, shipped: str, dev_help: str) -> None:
    add = parser.add_argument
    add("--config", required=True, help=f"a YAML file, or a shipped one such as {shipped}")
    add("--train", metavar="FILE", help=f"training data: {DATA_HELP}")
    add("--dev", metavar="FILE", help=dev_help)
    add("--vectors", metavar="FILE_OR_HUB_NAME", help="word vectors, or 'none'")
    add("--out", metavar="DIR", help="the folder to write (default: runs/ and the config's name)")
    add("--max-steps", type=positive, metavar="N", help="stop at step N; the schedule is unchanged")
    add_code_option(parser)
    add_set_option(parser)


def add_code_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code", metavar="FILE.py", help="a file to run, which defines the model's own layers"
    )


def code_flag(options: argparse.Namespace) -> str:
    """For a command that is suggested next."""
    return f" --code {shlex.quote(options.code)}" if options.code else ""


def add_set_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, as in model.hidden_size=100",
    )


def overrides(options: argparse.Namespace) -> dict[str, Any]:
    return dict(map(_setting, options.set))


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise tfbidaf.TfbidafError(
            f"--set takes KEY=VALUE, as in model.hidden_size=100, not '{text}'."
        )
    return key.strip(), parse_yaml(value, f"--set {key}")


def add_model_options(
    parser: argparse.ArgumentParser, group: Any = None, repeated: str = "average"
) -> None:
    """In a `group` of alternatives, `--model` has no default."""
    (group or parser).add_argument(
        "--model",
        action="append",
        help=f"a run folder, an ONNX export, squad1{'' if group else ' (the default)'}, squad2 or "
        "squad2-minilm; "
        f"repeat it to {repeated} several models",
    )
    _add_vectors_option(parser)
    add_threshold_option(parser)


def add_collection_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        action="append",
        help=f"the reader that marks answers: {DEFAULT_MODEL} (the default), squad1, squad2, a run "
        "folder or an ONNX export; repeat it to average several",
    )
    add("--index", metavar="PATH", help="the file that keeps the index (default: in your cache)")
    _add_vectors_option(parser)
    add("--ranker", metavar="DIR", help="a local copy of the model that ranks passages")


def _add_vectors_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vectors", metavar="DIR", help="a local copy of a bundled reader's frozen vectors"
    )


def add_threshold_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="abstain above this no-answer probability, in place of the model's own",
    )


def model_names(options: argparse.Namespace) -> list[str]:
    return options.model or ["squad1"]


def load_reader(options: argparse.Namespace) -> tfbidaf.Reader:
    return tfbidaf.load(model_names(options), vectors=options.vectors, threshold=options.threshold)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
