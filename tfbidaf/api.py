"""The entry points from Python. Only `train` and `prepare` import TensorFlow."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from tfbidaf.answering.reader import Reader
from tfbidaf.data.examples import Example
from tfbidaf.data.sources import labelled_examples
from tfbidaf.errors import TfbidafError
from tfbidaf.evaluation.verdicts import collect_verdicts, score_verdicts
from tfbidaf.storage import Name
from tfbidaf.storage.models import open_models
from tfbidaf.training.job import define_job
from tfbidaf.training.launch import launch

if TYPE_CHECKING:
    from tfbidaf.training.task import Task


def load(
    model: Name | Sequence[Name] = "squad1",
    *,
    vectors: Name | None = None,
    threshold: float | None = None,
) -> Reader:
    """Returns the reader of a run folder or an ONNX export, or a bundled one.

    A list gives their ensemble.

    Args:
        vectors: A folder with a local copy of a bundled reader's frozen vectors.
        threshold: The no-answer probability above which to abstain, for a model that can.
    """
    from tfbidaf.answering.onnx_network import open_reader  # Its import starts ONNX Runtime.

    names = [model] if isinstance(model, str | os.PathLike) else list(model)
    return open_reader(*open_models(names, vectors, threshold))


def train(
    config: Name,
    *,
    train: Name | None = None,
    dev: Name | None = None,
    vectors: Name | None = None,
    start_from: Name | None = None,
    code: Name | None = None,
    out: Name | None = None,
    max_steps: int | None = None,
    overrides: Mapping[str, object] | None = None,
) -> Reader:
    """Does what `tfbidaf-train` does, and returns the reader with the best score.

    `start_from` is that command's `--from`, and `overrides` maps dotted keys to values, like its
    `--set`. `code` is the file of any layers of your own that the config names. A second call with
    the same `out` resumes.
    """
    job = define_job(
        config,
        train=train,
        dev=dev,
        vectors=vectors,
        start_from=start_from,
        code=code,
        out=out,
        overrides=overrides,
    )
    return launch(job, max_steps).reader


def prepare(
    config: Name,
    *,
    train: Name | None = None,
    dev: Name | None = None,
    vectors: Name | None = None,
    overrides: Mapping[str, object] | None = None,
) -> "Task":
    """Reads the data and vectors as `train` would, for a Keras model that you build and fit."""
    from tfbidaf.training.task import Task

    return Task(config, train=train, dev=dev, vectors=vectors, overrides=overrides)


def evaluate(reader: Reader, data: Name | list[Example]) -> dict[str, float]:
    """Returns `exact`, `f1` and the other official scores, on a data source or a task's `dev`."""
    if not isinstance(reader, Reader):
        raise TfbidafError(
            f"`reader` must be a Reader, not {reader!r:.60}. Get one from tfbidaf.load, or from a "
            "task's reader()."
        )
    examples = labelled_examples(data)
    return score_verdicts(examples, collect_verdicts(reader, examples), reader.threshold)
