"""Saves a reader as a SavedModel that answers from raw text and needs only TensorFlow."""

import argparse
from pathlib import Path

from tfbidaf import runtime
from tfbidaf.cli import common
from tfbidaf.errors import TfbidafError
from tfbidaf.storage.models import open_models


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(prog="tfbidaf-export", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    common.add_model_options(parser)
    options = parser.parse_args(arguments)
    if options.out.is_file() or any(options.out.glob("*")):
        raise TfbidafError(f"{options.out} is in use. Remove it, or choose another --out.")
    stored, threshold = open_models(common.model_names(options), options.vectors, options.threshold)
    runtime.import_tensorflow()

    from tfbidaf.answering.export import export

    export(stored, threshold, options.out.absolute())
    print(f"Saved {options.out}, with the signatures serving_default and top_k.")
