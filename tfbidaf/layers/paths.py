"""Chooses how the layers that have several implementations are computed."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Literal

Path = Literal["keras", "fused", "block"]
_path: contextvars.ContextVar[Path] = contextvars.ContextVar("path", default="keras")


@contextlib.contextmanager
def use_path(path: Path) -> Iterator[None]:
    """Applies to the layer calls inside. All paths read the same weights.

    `keras` runs on any backend, and with cuDNN on a GPU. The other two need TensorFlow: `fused`
    trains fastest on a CPU, and `block` predicts at any length without compiling.
    """
    token = _path.set(path)
    try:
        yield
    finally:
        _path.reset(token)


def current_path() -> Path:
    return _path.get()
