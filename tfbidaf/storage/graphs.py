"""A model's ONNX graph: its architecture, without its weights or its word vectors.

The graph refers to its weights as one external file, which a reader makes in memory from the
stored ones. So the graph holds through a whole run, and a bundle keeps its weights in float16.
An encoder runs before the graph, and its states are an input.
"""

import contextlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import platformdirs

from tfbidaf.console import log
from tfbidaf.data.examples import digest
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files, models
from tfbidaf.vectors.vocabulary import CONTEXTUAL

GRAPH = "graph.onnx"
GRAPH_WEIGHTS = "graph.data"
VECTORS_INPUT = "vectors"
STATES_INPUT = "contextual_states"


def pack_weights(weights: Mapping[str, np.ndarray]) -> bytes:
    """Returns the content of `GRAPH_WEIGHTS`: the weights in float32, sorted by name."""
    return b"".join(weights[name].astype("<f4").tobytes() for name in packed(weights))


def packed(names: Iterable[str]) -> list[str]:
    """An encoder's adapters are no part of the graph."""
    return sorted(name for name in names if not name.startswith(f"{CONTEXTUAL}/"))


def graph_file(model: models.StoredModel) -> Path:
    """A folder without a graph stays as it is. Its graph has a place in the user's cache."""
    if (model.folder / GRAPH).exists():
        return model.folder / GRAPH
    vectors = model.vocabulary.vectors
    if encoder := model.vocabulary.encoder:
        vectors = encoder.transformer.weights["words"]
    sizes = model.vocabulary.trainable, None if vectors is None else vectors.shape
    settings = model.config.model_dump_json(
        include={"model": True, "text": True, "vectors": {"size"}}
    )
    name = digest([str(models.FORMAT_VERSION), str(sizes), settings])
    return platformdirs.user_cache_path("tfbidaf") / f"{name}.onnx"


def read_graph(model: models.StoredModel) -> bytes:
    if model.has_own_code and not (model.folder / GRAPH).exists():
        raise TfbidafError(
            f"{model.folder} has no {GRAPH}, and only your own code can make one. Restore it from "
            "a copy, or run again what wrote the folder."
        )
    path = graph_file(model)
    if os.path.exists(path):  # noqa: PTH110 (this one takes a closed cache for an empty one)
        return path.read_bytes()
    graph = _convert(model.folder)
    with contextlib.suppress(OSError):  # The cache may be read-only too.
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_bytes(path, graph)
    return graph


def _convert(folder: Path) -> bytes:
    """Converts in a process of its own, which keeps TensorFlow out of this one."""
    if not importlib.util.find_spec("tensorflow"):
        raise TfbidafError(
            f"{folder} has no {GRAPH}, and making one needs TensorFlow. Where tfbidaf is installed "
            "in full, export the model as ONNX, and open the export here."
        )
    log.info(f"Converting {folder} for ONNX Runtime, once.")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, GRAPH)
        result = subprocess.run(
            [sys.executable, "-P", "-m", "tfbidaf.export.onnx_graph", folder, out],
            capture_output=True,
            env={
                **os.environ,
                "KERAS_BACKEND": "tensorflow",
                "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            },
        )
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise TfbidafError(f"Cannot convert {folder} for ONNX Runtime: {cause}")
        return out.read_bytes()
