"""What a search ends with: a ranking, a plot, TensorBoard's HParams and the winning config."""

import json
import math
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf
import yaml
from matplotlib.figure import Figure
from tabulate import tabulate
from tensorboard.plugins.hparams import api as hparams

from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files
from tfbidaf.tuning.folder import Result, TuningFolder
from tfbidaf.tuning.plan import Plan

BEST = "best.yaml"
_LABEL_CHARACTERS = 28  # As many as fit under a panel of the plot.


def summarise(plan: Plan, folder: TuningFolder) -> str:
    """Writes the files, and returns the ranking."""
    results = folder.results()
    table = _table(plan, results)
    files.write_bytes(folder.path / "ranking.txt", f"{table}\n".encode())
    if not (scored := [result for result in results if not result.failure]):
        raise TfbidafError(f"Every trial failed. Change the space, in a new `out`.\n{table}")
    _plot(plan, scored).savefig(folder.path / "scores.png", dpi=120)
    _log_hparams(folder, scored)
    best = scored[0]
    head = f"# Trial {best.trial} of a search, with held-out F1 {best.scores['f1']:.2f}.\n"
    settings = yaml.safe_dump(plan.final_settings(best.values), sort_keys=False)
    files.write_bytes(folder.path / BEST, (head + settings).encode())
    return table


def describe(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} {_text(value)}" for key, value in values.items())


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _table(plan: Plan, results: Sequence[Result]) -> str:
    rows = []
    for rank, result in enumerate(results, 1):
        cells = ["-", result.trial, "failed", "", ""]
        if not result.failure:
            f1, exact, step = (result.scores[name] for name in ("f1", "exact", "step"))
            cells = [str(rank), result.trial, f"{f1:.2f}", f"{exact:.2f}", f"{step:,}"]
        rows.append([*cells, *(_text(result.values[key]) for key in plan.config.space)])
    headers = ["Rank", "Trial", "F1", "EM", "Step", *plan.config.space]
    failures = [f"Trial {result.trial}: {result.failure}" for result in results if result.failure]
    return "\n".join([tabulate(rows, headers, disable_numparse=True), *failures])


def _plot(plan: Plan, results: Sequence[Result]) -> Figure:
    space = plan.config.space
    columns = min(len(space), 4)
    rows = math.ceil(len(space) / columns)
    figure = Figure((0.6 + 2.8 * columns, 3 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False)
    colours = ["tab:orange"] + ["tab:blue"] * (len(results) - 1)
    for panel, (key, dimension) in zip(panels.flat, space.items(), strict=False):
        values = [result.values[key] for result in results]
        if dimension.choice:
            labels = [_text(choice) for choice in dimension.choice]
            values = [labels.index(_text(value)) for value in values]
            panel.set_xticks(range(len(labels)), labels, parse_math=False)
            panel.set_xlim(-0.5, len(labels) - 0.5)
        panel.scatter(values, [result.scores["f1"] for result in results], c=colours)
        if dimension.log:
            panel.set_xscale("log")
            panel.tick_params(axis="x", which="minor", labelbottom=False)
            panel.set_xlim(dimension.log[0] / 1.3, dimension.log[1] * 1.3)
        panel.set_xlabel(key if len(key) <= _LABEL_CHARACTERS else ".\n".join(key.rsplit(".", 1)))
        panel.grid(alpha=0.3)
    for panel in panels.flat[len(space) :]:
        panel.set_visible(False)
    for panel in panels[:, 0]:
        panel.set_ylabel("Held-out F1 (orange: the best)")
    return figure


def _log_hparams(folder: TuningFolder, results: Sequence[Result]) -> None:
    logs = folder.path / "tensorboard"
    shutil.rmtree(logs, ignore_errors=True)  # It is made from the results alone.
    for result in results:
        values = {
            key: value if isinstance(value, int | float) else _text(value)
            for key, value in result.values.items()
        }
        writer = tf.summary.create_file_writer(str(logs / result.trial))
        with writer.as_default(int(result.scores["step"])):
            hparams.hparams(values, trial_id=result.trial)
            for name in ("f1", "exact"):
                tf.summary.scalar(name, result.scores[name])
        writer.close()
