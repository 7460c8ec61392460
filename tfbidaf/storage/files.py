"""Writes files so that a kill at any moment leaves the old content or the new, and reads them."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tfbidaf.errors import TfbidafError

PARTIAL = ".partial"


def write_bytes(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + PARTIAL)
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json.dumps(value, indent=1).encode() + b"\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, error) from None


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], notes: Any = None) -> None:
    """Stores `notes` as JSON in the same file, so the two cannot get out of step."""
    write_bytes(path, safetensors.numpy.save(dict(arrays), {"notes": json.dumps(notes)}))


def read_arrays(path: Path) -> tuple[dict[str, np.ndarray], Any]:
    try:
        with safetensors.safe_open(path, "np") as file:
            arrays = {name: file.get_tensor(name) for name in list(file.keys())}
            return arrays, json.loads(file.metadata()["notes"])
    except (OSError, safetensors.SafetensorError) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> TfbidafError:
    return TfbidafError(f"{path} is missing or damaged ({error}). Restore it from a copy.")
