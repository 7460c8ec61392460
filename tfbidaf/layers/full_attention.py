"""The parts around Fiore's full attention, which is `BiDAFAttention` over `X = [C; Q]`."""

from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, positive


@keras.saving.register_keras_serializable(package="tfbidaf")
class JoinSequences(keras.layers.Layer):
    """Puts the question right after the context's last real token.

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.

    Returns:
        The joined states, `[B, N + M, dim]`, and their mask.
    """

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        both = ops.concatenate([context, question], axis=1)
        positions, lengths = _positions(both), _lengths(context_mask)
        mask = positions < lengths + _lengths(question_mask)
        sources = ops.where(
            positions < lengths, positions, positions - lengths + ops.shape(context)[1]
        )
        sources = ops.expand_dims(ops.where(mask, sources, 0), 2)
        picks = ops.cast(ops.equal(sources, positions), both.dtype)  # [B, N + M, N + M]
        return ops.matmul(picks, both), mask

    def compute_output_spec(self, context: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        batch, _, dim = context.shape
        states = keras.KerasTensor((batch, None, dim), self.compute_dtype)
        return states, keras.KerasTensor((batch, None), "bool")


@keras.saving.register_keras_serializable(package="tfbidaf")
class PositionMap(keras.layers.Layer):
    """Takes the joined positions back to the context's: `out_i = sum_k W_ki x_k + b_i`.

    The result is that of a linear map on inputs padded with zeros to `sources` positions. Later
    positions are left out. `W` starts as the identity, so that no token starts scrambled.

    Call arguments:
        states: Floats, `[B, N + M, dim]`.
        joined_mask: Booleans, `[B, N + M]`.
        context_mask: Booleans, `[B, N]`. The output is `[B, N, dim]`.
    """

    def __init__(self, sources: int, targets: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.sources = positive("sources", sources)
        self.targets = positive("targets", targets)

    def build(self, states_shape: Shape) -> None:
        shape = (self.sources, self.targets)
        self.kernel = self.add_weight(name="kernel", shape=shape, initializer="identity")
        self.bias = self.add_weight(name="bias", shape=(self.targets, 1), initializer="zeros")

    def call(self, states: Tensor, joined_mask: Tensor, context_mask: Tensor) -> Tensor:
        rows = _positions(states)
        kept = ops.logical_and(joined_mask, rows < self.sources)
        states *= ops.cast(ops.expand_dims(kept, 2), states.dtype)
        columns = ops.minimum(_positions(context_mask), self.targets - 1)
        kernel = ops.take(self.kernel, ops.minimum(rows, self.sources - 1), axis=0)
        kernel = ops.take(ops.transpose(kernel), columns, axis=0)  # [N, N + M]
        return ops.matmul(ops.expand_dims(kernel, 0), states) + ops.take(self.bias, columns, axis=0)

    def compute_output_spec(
        self, states: Tensor, joined_mask: Tensor, context_mask: Tensor
    ) -> Tensor:
        return keras.KerasTensor((*context_mask.shape, states.shape[2]), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "sources": self.sources, "targets": self.targets}


@keras.saving.register_keras_serializable(package="tfbidaf")
class SplitWeights(keras.layers.Layer):
    """Cuts the weights over joined positions down to `[B, N, M]` and `[B, N]`, for pictures."""

    def call(
        self, to_all: Tensor, to_summary: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        width = ops.shape(context_mask)[1]
        columns = ops.expand_dims(_lengths(context_mask) + _positions(question_mask), 1)
        picks = ops.equal(ops.expand_dims(_positions(to_all), 1), columns)  # [B, N + M, M]
        return ops.matmul(to_all[:, :width], ops.cast(picks, to_all.dtype)), to_summary[:, :width]

    def compute_output_spec(
        self, to_all: Tensor, to_summary: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        shapes = [(*context_mask.shape, question_mask.shape[1]), context_mask.shape]
        return tuple(keras.KerasTensor(shape, self.compute_dtype) for shape in shapes)


def _positions(sequences: Tensor) -> Tensor:
    return ops.arange(ops.shape(sequences)[1], dtype="int32")


def _lengths(mask: Tensor) -> Tensor:
    return ops.sum(ops.cast(mask, "int32"), axis=1, keepdims=True)
