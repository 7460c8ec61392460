"""The folder that a training run owns."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tfbidaf.config.code import fingerprint
from tfbidaf.config.comparison import differences, identity
from tfbidaf.config.loading import load_config
from tfbidaf.config.schema import Config
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files, graphs, models
from tfbidaf.vectors.vocabulary import Vocabulary

Arrays = Mapping[str, np.ndarray]

CHECKPOINT = "checkpoint.safetensors"
HISTORY = "history.jsonl"
DATA_REPORT = "data-report.json"
HARDWARE = "hardware.json"
EARLIER_DEFAULTS = {"data.blank_answers": "unanswerable"}


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    @contextlib.contextmanager
    def claim(cls, path: Path, config: Config) -> Iterator["RunFolder"]:
        """Locks `path` for a run of `config`, unless it holds anything else."""
        if (path / models.MANIFEST).exists() and "inputs" not in models.read_manifest(path):
            raise TfbidafError(f"{path} holds a bundled or exported reader. Choose another `out`.")
        with files.claim(path, models.MANIFEST, "run"):
            folder = cls(path)
            if folder.started:
                folder._require_config(config)
            yield folder

    @property
    def started(self) -> bool:
        return (self.path / CHECKPOINT).exists() or (self.path / models.WEIGHTS).exists()

    def config(self) -> Config:
        return load_config(self.path / models.CONFIG, self.earlier_defaults())

    @property
    def is_of_first_release(self) -> bool:
        return models.read_manifest(self.path)["format_version"] < 3

    def earlier_defaults(self) -> dict[str, str]:
        """The settings that a run of an earlier format had, with no key to state them."""
        return EARLIER_DEFAULTS if self.is_of_first_release else {}

    def create(self, config: Config, vocabulary: Vocabulary, inputs: str, report: Any) -> None:
        """`inputs` is a digest of the data and of the weights that the run starts from."""
        manifest = {"format_version": models.FORMAT_VERSION, "inputs": inputs}
        if config.code:
            manifest["code"] = fingerprint(config.code)
        files.write_json(self.path / models.MANIFEST, manifest)
        models.write_config(self.path, config.model_dump())
        (self.path / graphs.GRAPH).unlink(missing_ok=True)  # It would be that of another model.
        models.write_vocabulary(self.path, vocabulary)
        files.write_json(self.path / DATA_REPORT, report)
        files.write_bytes(self.path / HISTORY, b"")

    def note_hardware(self, description: str) -> None:
        """Lists each kind of machine that the run has been started on."""
        if description not in (known := self.hardware()):
            files.write_json(self.path / HARDWARE, [*known, description])

    def hardware(self) -> list[str]:
        return files.read_json(self.path / HARDWARE) if (self.path / HARDWARE).exists() else []

    def require_inputs(self, inputs: str) -> None:
        if models.read_manifest(self.path)["inputs"] != inputs:
            raise TfbidafError(
                f"{self.path} holds a run on other data, or from another model. "
                "Give the same `train`, `dev`, `start_from` and training.teacher to resume it, "
                "or choose another `out`."
            )

    def save_checkpoint(self, state: Arrays, step: int) -> None:
        files.write_arrays(self.path / CHECKPOINT, state, {"step": step})

    def read_checkpoint(self) -> tuple[Arrays, int]:
        state, notes = files.read_arrays(self.path / CHECKPOINT)
        return state, notes["step"]

    def save_best(self, weights: Arrays, scores: Mapping[str, float]) -> None:
        files.write_arrays(self.path / models.WEIGHTS, weights, scores)
        files.write_json(self.path / models.SCORES, scores)

    def best(self) -> dict[str, float]:
        """Returns the `step` and the scores of the kept weights, or {} before there are any."""
        path = self.path / models.WEIGHTS
        return files.read_arrays(path)[1] if path.exists() else {}

    def best_weights(self) -> Arrays:
        return files.read_arrays(self.path / models.WEIGHTS)[0]

    def history(self) -> list[dict[str, float]]:
        path = self.path / HISTORY
        # What follows the last line end is a line that a kill cut short.
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def append_history(self, row: Mapping[str, float]) -> None:
        with (self.path / HISTORY).open("a") as file:
            file.write(json.dumps(row) + "\n")

    def rewind_history(self, step: int) -> None:
        """Drops the rows after `step`, which a resumed run writes again."""
        lines = [json.dumps(row) + "\n" for row in self.history() if row["step"] <= step]
        files.write_bytes(self.path / HISTORY, "".join(lines).encode())

    def _require_config(self, config: Config) -> None:
        if phrases := list(differences(identity(self.config()), identity(config)).values()):
            raise TfbidafError(
                f"{self.path} holds a run with another config: {'; '.join(phrases[:5])}. "
                "Choose another `out`, or restore those settings to resume it."
            )
        if models.read_manifest(self.path).get("code") != fingerprint(config.code):
            raise TfbidafError(
                f"{self.path} holds a run of other code than is now in {config.code}. "
                "Choose another `out`, or restore that code to resume it."
            )
