"""The files of a trained model, in a run folder, a bundle or an ONNX export."""

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from tfbidaf.config.loading import load_config
from tfbidaf.config.schema import NEVER_ABSTAIN, Config
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name
from tfbidaf.storage.files import read_arrays, read_json, write_arrays, write_bytes, write_json
from tfbidaf.vectors import hub, transformer
from tfbidaf.vectors.contextual import ENCODER_FILES, read_encoder
from tfbidaf.vectors.pretrained import read_vectors
from tfbidaf.vectors.vocabulary import Vocabulary

# 2 adds config keys, with defaults that fit version 1, and the threshold. 3 adds the ONNX graph.
# 4 adds config keys, with defaults that fit version 3, and the encoder's folder.
FORMAT_VERSION = 4
BUNDLED = Path(__file__).parent.parent / "bundled"

MANIFEST = "model.json"
CONFIG = "config.yaml"
VOCABULARY = "vocabulary.json"
VECTORS = "vectors.safetensors"
ENCODER = "encoder"
WEIGHTS = "weights.safetensors"
SCORES = "scores.json"


@dataclasses.dataclass(frozen=True)
class StoredModel:
    folder: Path
    config: Config
    vocabulary: Vocabulary
    weights: dict[str, np.ndarray]
    threshold: float = NEVER_ABSTAIN
    is_own_model: bool = False  # The user has built it in Keras, so the config is not its recipe.

    @property
    def has_own_code(self) -> bool:
        """If so, the folder alone cannot give its Keras model."""
        return self.is_own_model or bool(self.config.model.own_layers)


def open_models(
    names: Sequence[Name], vectors: Name | None, threshold: float | None
) -> tuple[list[StoredModel], float]:
    """Returns the models of a reader, and its threshold: the given one, or the mean of theirs."""
    if not names:
        raise TfbidafError("The list of models is empty. Name at least one.")
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise TfbidafError(
            f"`threshold` is a no-answer probability, from 0 to 1, not {threshold!r}."
        )
    folders = [folder for name in names for folder in member_folders(find_model(name))]
    if threshold is not None and not any(map(can_abstain, folders)):
        raise TfbidafError(
            f"{names[0]} was trained without unanswerable questions, so it cannot abstain. "
            "Leave `threshold` out, use squad2, or fine-tune it on unanswerable questions."
        )
    stored = [read_model(folder, vectors) for folder in folders]
    own = [m.threshold for m in stored if m.config.model.output.abstains] or [NEVER_ABSTAIN]
    return stored, sum(own) / len(own) if threshold is None else float(threshold)


def member_folders(folder: Path) -> list[Path]:
    """An exported ensemble has a numbered folder for each of its models."""
    count = read_manifest(folder).get("members", 0)
    return [folder / str(number) for number in range(count)] or [folder]


def can_abstain(folder: Path) -> bool:
    configs = (load_config(member / CONFIG) for member in member_folders(folder))
    return any(config.model.output.abstains for config in configs)


def find_model(name: Name) -> Path:
    """Returns the folder of a model that can be loaded: a path, or else a bundled name."""
    bundled = {path.parent.name: path.parent for path in BUNDLED.glob(f"*/{MANIFEST}")}
    folder = Path(name).expanduser()
    if not (folder / MANIFEST).is_file():
        if os.fspath(name) not in bundled:
            raise TfbidafError(
                f"'{name}' is neither a run folder, nor an ONNX export, nor a bundled reader "
                f"({', '.join(sorted(bundled))})."
            )
        folder = bundled[os.fspath(name)]
    if not (member_folders(folder)[0] / WEIGHTS).exists():
        raise TfbidafError(
            f"{folder} has no weights yet: they are saved when the run is first scored. "
            "Resume it, with `max_steps` if you want a model sooner."
        )
    return folder


def as_in_first_release(folder: Path) -> Path:
    """Returns the reader that had a bundled one's name in 0.1, and any other model as it is."""
    first = BUNDLED / f"{folder.name}-0.1"
    return first if folder.parent == BUNDLED and first.exists() else folder


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / MANIFEST)
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise TfbidafError(
            f"{folder} has format version {version}, and this tfbidaf reads up to "
            f"{FORMAT_VERSION}. If it is a run folder, upgrade tfbidaf."
        )
    return manifest


def read_model(folder: Path, vectors: Name | None = None) -> StoredModel:
    """`vectors` is a local copy of a bundle's vectors or encoder. A run folder holds its own."""
    config = load_config(folder / CONFIG)
    if pin := read_manifest(folder).get("hub_vectors"):
        source = {"source": str(_verified_table(pin, vectors))}
        config = config.model_copy(update={"vectors": config.vectors.model_copy(update=source)})
    vocabulary = read_vocabulary(folder, config, stored_vectors=not pin)
    weights, notes = read_arrays(folder / WEIGHTS)
    threshold = notes.get("threshold", NEVER_ABSTAIN)
    return StoredModel(folder, config, vocabulary, weights, threshold, is_own_model(folder))


def is_own_model(folder: Path) -> bool:
    return bool(read_manifest(folder).get("own_model"))


def require_recipe(folder: Path) -> None:
    if is_own_model(folder):
        raise TfbidafError(
            f"{folder} holds only the ONNX graph of a Keras model of your own. Train that model "
            "further with its fit(), and make its SavedModel with the task's export()."
        )


def read_vocabulary(folder: Path, config: Config, stored_vectors: bool = True) -> Vocabulary:
    listed, table = read_json(folder / VOCABULARY), None
    if contextual := config.model.embedding.contextual:
        source = folder / ENCODER if stored_vectors else config.vectors.source
        encoder = read_encoder(str(source), contextual)
        return Vocabulary(listed["words"], None, listed["trainable"], encoder)
    if not stored_vectors:
        table = read_vectors(config.vectors, set(listed["words"])).select(listed["words"])
    elif config.vectors.source:
        table = read_arrays(folder / VECTORS)[0]["vectors"]
    return Vocabulary(listed["words"], table, listed["trainable"])


def without_paths(config: Config) -> dict[str, Any]:
    """Returns the settings to hand on: not those that name the trainer's own files."""
    return config.model_dump(exclude={"data": True, "start_from": True, "training": {"teacher"}})


def write_config(folder: Path, settings: dict[str, Any]) -> None:
    write_bytes(folder / CONFIG, yaml.safe_dump(settings, sort_keys=False).encode())


def write_vocabulary(folder: Path, vocabulary: Vocabulary) -> None:
    write_json(folder / VOCABULARY, {"trainable": vocabulary.trainable, "words": vocabulary.words})
    if vocabulary.vectors is not None:
        write_arrays(folder / VECTORS, {"vectors": vocabulary.vectors})
    if vocabulary.encoder:
        (folder / ENCODER).mkdir(exist_ok=True)
        for name in set(ENCODER_FILES) - {transformer.CONFIG}:
            write_bytes(folder / ENCODER / name, (vocabulary.encoder.folder / name).read_bytes())
        settings = read_json(vocabulary.encoder.folder / transformer.CONFIG)
        settings.pop("_name_or_path", None)  # It may be a path on the trainer's machine.
        write_json(folder / ENCODER / transformer.CONFIG, settings)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verified_table(pin: dict[str, Any], local: Name | None) -> Path:
    repository, revision = pin["repository"], pin["revision"]
    if local:
        folder = Path(local).expanduser()
    else:
        folder = hub.download_folder(repository, pin["sha256"], revision)
    for name, expected in pin["sha256"].items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise TfbidafError(
                f"{folder / name} is missing, or its checksum is not the one that this reader was "
                f"trained with. Put {' and '.join(pin['sha256'])} from "
                f"https://huggingface.co/{repository}/tree/{revision} in a folder, and name it "
                "with `vectors`."
            )
    return folder
