"""Runs a job from start to end. It imports TensorFlow only once the folder is claimed."""

from typing import NamedTuple

from tfbidaf import runtime
from tfbidaf.answering.reader import Reader
from tfbidaf.data.examples import Example
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.data.preparation import Preparer
from tfbidaf.training.distributed.cluster import claim_folder
from tfbidaf.training.job import Job


class Finished(NamedTuple):
    """The reader with the best weights, and the examples that it was scored on."""

    reader: Reader
    folder: RunFolder
    dev: list[Example]


def launch(job: Job, max_steps: int | None, owns_process: bool = False) -> Finished:
    """With `owns_process`, it tunes the allocator and TensorFlow for good, to train faster."""
    if max_steps is not None and max_steps < 1:
        raise TfbidafError(f"`max_steps` must be at least 1, not {max_steps}.")
    if job.config.code and not job.config.model.own_layers:
        raise TfbidafError(
            f"No stage uses {job.config.code}. Name one of its classes in a key such as "
            "model.attention.layer, or leave `code` out."
        )
    if owns_process:
        runtime.keep_freed_memory()
    with claim_folder(job) as folder:
        if owns_process:
            runtime.import_tensorflow_for_training()
        runtime.import_tensorflow()
        from tfbidaf.answering.onnx_network import open_reader
        from tfbidaf.training.hardware import choose_hardware
        from tfbidaf.training.run import train

        hardware = choose_hardware(job.config.training, owns_process)
        with hardware.explaining_failures():
            inputs = Preparer().prepare(job, folder)
            hardware.workers.require_same(inputs.config, inputs.digest, inputs.vocabulary)
            train(inputs, folder, hardware, max_steps)
        reader = open_reader(*models.open_models([folder.path], None, None))
    return Finished(reader, folder, inputs.data.dev)
