"""Writes files so that a kill at any moment leaves the old content or the new, and reads them."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tfbidaf.errors import TfbidafError

PARTIAL = ".partial"
_LOCK = ".lock"


@contextlib.contextmanager
def claim(folder: Path, manifest: str, kind: str) -> Iterator[None]:
    """Makes and locks `folder`, unless it holds other things and no `manifest`."""
    import filelock  # It imports asyncio, which a reader need not wait for.

    ours = (_LOCK, manifest + PARTIAL)
    is_foreign = folder.is_file() or any(entry.name not in ours for entry in folder.glob("*"))
    if is_foreign and not (folder / manifest).exists():
        raise TfbidafError(f"{folder} exists and is not a {kind} folder. Choose another `out`.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise TfbidafError(
            f"Another {kind} is using {folder}. Wait for it, or choose another `out`."
        ) from None
    with lock:
        yield


@contextlib.contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Gives an empty folder, which becomes `out` only once the block has filled it."""
    whole = out.expanduser().absolute()
    if whole.is_file() or any(whole.glob("*")):
        raise TfbidafError(f"{out} is in use. Remove it, or choose another `out`.")
    whole.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=whole.parent) as scratch:
        (folder := Path(scratch, "model")).mkdir()
        yield folder
        if whole.exists():
            whole.rmdir()
        folder.rename(whole)


def write_bytes(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + PARTIAL)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        # It stays an OSError, by which tuning tells a full disk from a trial's bad settings.
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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
