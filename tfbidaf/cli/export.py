"""Saves a reader as a SavedModel that needs only TensorFlow, or as a folder for ONNX Runtime."""

import argparse
import dataclasses
import shlex
from pathlib import Path

from tfbidaf import runtime
from tfbidaf.cli import common
from tfbidaf.config.code import with_code
from tfbidaf.storage import files, onnx_export
from tfbidaf.storage.models import StoredModel, open_models, require_recipe


@common.command
def main(arguments: common.Arguments) -> None:
    options = _parser().parse_args(arguments)
    stored, threshold = open_models(common.model_names(options), options.vectors, options.threshold)
    with files.new_folder(options.out) as folder:
        if options.format == "onnx":
            onnx_export.export(stored, threshold, folder)
            use = f"which --model {shlex.quote(str(options.out))} opens"
        else:
            _save_model(stored, threshold, folder, options.code)
            use = "with the signatures serving_default and top_k"
    print(f"Saved {options.out}, {use}.")


def _save_model(
    stored: list[StoredModel], threshold: float, folder: Path, code: str | None
) -> None:
    for each in stored:
        require_recipe(each.folder)
    stored = [dataclasses.replace(each, config=with_code(each.config, code)) for each in stored]
    runtime.import_tensorflow()
    from tfbidaf.export.saved_model import signatures

    for each in stored:
        if each.has_own_code:
            from tfbidaf.export.own_graph import require_same_code

            require_same_code(each)
    signatures.export(stored, threshold, folder)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-export", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("savedmodel", "onnx"),
        default="savedmodel",
        help="savedmodel (the default) for TensorFlow, or onnx for tfbidaf's own --model",
    )
    common.add_model_options(parser)
    common.add_code_option(parser)
    return parser
