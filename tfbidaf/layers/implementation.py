"""Chooses how the layers that have several implementations are computed."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Literal

import keras

Implementation = Literal["auto", "keras", "fused", "block", "onnx"]
_chosen = contextvars.ContextVar[Implementation]("implementation", default="auto")


@contextlib.contextmanager
def use_implementation(name: Implementation) -> Iterator[None]:
    """Applies to the layer calls inside. All implementations read the same weights.

    `keras` runs on any backend, and with cuDNN on a GPU. The others need TensorFlow: `fused` trains
    fastest on a CPU once it is compiled, `block` runs at any length without compiling, and `onnx`
    is only traced, for conversion. Outside any such block, as in a user's `fit`, it is `auto`.
    """
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


def current_implementation() -> Implementation:
    return _chosen.get()


def recurrence_implementation() -> Implementation:
    """`auto` is `block` wherever that runs: on a CPU it takes half the time of Keras's loop."""
    if (name := _chosen.get()) != "auto":
        return name
    if keras.backend.backend() != "tensorflow":
        return "keras"
    import tensorflow as tf

    is_compiled = tf.__internal__.get_enclosing_xla_context()
    return "keras" if is_compiled or tf.config.get_visible_devices("GPU") else "block"
