"""Puts a layer from the user's file in the place of one of ours."""

import contextlib
import inspect
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
from keras import ops

from tfbidaf.config.code import parse
from tfbidaf.config.schema import Stage
from tfbidaf.errors import TfbidafError
from tfbidaf.layers.common import Tensor, mask_logits

_MODULE = "tfbidaf_own_layers"


def run_file(path: Path) -> types.ModuleType:
    """Runs it anew each time, so that a notebook sees an edit."""
    module = sys.modules[_MODULE] = types.ModuleType(_MODULE)
    module.__file__ = str(path)
    with _blaming(path, "Running it"):
        exec(compile(parse(path), path, "exec"), vars(module))
    return module


class OwnLayer:
    """Has a method for each way in which a stage calls its layer, and checks what comes back.

    A tensor that is `offered` goes only to a layer whose `call` has a parameter of its name.
    """

    def __init__(self, module: types.ModuleType, stage: Stage, units: int, name: str) -> None:
        self._path, self._kind = Path(str(module.__file__)), str(stage.layer)
        kinds: dict[str, Any] = {
            key: kind
            for key, kind in vars(module).items()
            if isinstance(kind, type) and issubclass(kind, keras.layers.Layer)
        }
        if self._kind not in kinds:
            raise TfbidafError(
                f"{self._path} has no Keras layer {self._kind}. "
                f"It has: {', '.join(kinds) or 'none'}."
            )
        kind = kinds[self._kind]
        options = _taken_by(kind.__init__, {"units": units}) | (stage.options or {})
        with _blaming(self._path, f"Making {self._kind} with {options or 'no options'}"):
            self._layer = kind(**options)
        self._layer.name = name
        self._layer.supports_masking = True  # Or Keras warns of a parameter that is called `mask`.

    def read(self, states: Tensor, mask: Tensor) -> Tensor:
        found = self._call(_without_padding(states, mask), mask)
        self._require(found, [[3]], "states, [batch, tokens, width]")
        return _without_padding(found[0], mask)

    def attend(self, *sides_and_masks: Tensor, **offered: Tensor) -> list[Tensor]:
        found = self._call(*sides_and_masks, **offered)
        wanted = "a flow, [batch, tokens, width], and perhaps weights, [batch, tokens, question]"
        self._require(found, [[3], [3, 3]], wanted)
        return found

    def point(self, *sides_and_masks: Tensor, **offered: Tensor) -> list[Tensor]:
        found = self._call(*sides_and_masks, **offered)
        self._require(found, [[2, 2]], "the start's and the end's logits, each [batch, tokens]")
        return [mask_logits(logits, sides_and_masks[2]) for logits in found]

    def _call(self, *tensors: Tensor, **offered: Tensor) -> list[Tensor]:
        with _blaming(self._path, f"Calling {self._kind} on {_shapes(tensors)}"):
            found = self._layer(*tensors, **_taken_by(self._layer.call, offered))
        if self._layer.non_trainable_weights:
            raise TfbidafError(
                f"{self._kind} has weights that are not trained, such as BatchNormalization's, "
                "and a run stores only trained ones. Use LayerNormalization, or constants."
            )
        # Paths are the keys of stored weights. Keras's own count the layers made in this process.
        for number, weight in enumerate(self._layer.weights):
            weight._path = f"{self._layer.name}/own_{number}"
        return list(found) if isinstance(found, list | tuple) else [found]

    def _require(self, found: list[Any], ranks: list[list[int]], wanted: str) -> None:
        if [getattr(each, "ndim", None) for each in found] not in ranks:
            raise TfbidafError(f"{self._kind} must return {wanted}, not {_shapes(found)}.")


def _taken_by(function: Any, offered: dict[str, Any]) -> dict[str, Any]:
    names = inspect.signature(function).parameters
    return {name: value for name, value in offered.items() if name in names}


def _without_padding(states: Tensor, mask: Tensor) -> Tensor:
    """So that a convolution reads the same beyond a text's end, whatever the batch."""
    return ops.where(ops.expand_dims(mask, 2), states, 0)


def _shapes(tensors: Any) -> str:
    return ", ".join(str(getattr(each, "shape", type(each).__name__)) for each in tensors)


@contextlib.contextmanager
def _blaming(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise TfbidafError(
            f"{path}{''.join(lines[-1:])}: {doing} raised {type(error).__name__}: {error}"
        ) from error
