"""Masking and argument checks that the layers share."""

from typing import Any, TypeAlias

from keras import ops

Tensor: TypeAlias = Any  # A tensor of the Keras backend in use, or a symbolic one.
Shape: TypeAlias = tuple[Any, ...]

MASKED = -1e9  # Only ever held in float32: in float16 it is minus infinity.


def mask_logits(logits: Tensor, mask: Tensor) -> Tensor:
    """Returns float32 logits in which padding has no probability."""
    return ops.where(mask, ops.cast(logits, "float32"), MASKED)


def masked_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis, taken in float32. A row of pure padding stays finite."""
    return ops.cast(ops.softmax(mask_logits(logits, mask), axis=-1), logits.dtype)


def positive(name: str, value: int) -> int:
    if not isinstance(value, int) or value < 1:
        raise ValueError(f"`{name}` must be a positive integer. Received: {name}={value!r}")
    return value
