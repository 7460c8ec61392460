from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, positive
from tfbidaf.layers.implementation import recurrence_implementation


class _Bidirectional(keras.layers.Layer):
    """A bidirectional recurrence that never reads padding, and gives zeros there.

    Args:
        units: Width of each direction.

    Call arguments:
        inputs: Floats, `[B, N, dim]`.
        padding_mask: Booleans, `[B, N]`.
    """

    kind: type[keras.layers.RNN]

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = positive("units", units)
        self.directions = [
            self.kind(
                units,
                return_sequences=True,
                go_backwards=name == "backward",
                dtype=self.dtype_policy,
                name=name,
            )
            for name in ("forward", "backward")
        ]

    def build(self, inputs_shape: Shape) -> None:
        for direction in self.directions:
            direction.build(inputs_shape)
            direction.supports_masking = True  # It does, but Keras warns that it does not.

    def call(self, inputs: Tensor, padding_mask: Tensor) -> Tensor:
        implementation = recurrence_implementation()
        if implementation == "keras":
            return self._with_keras(inputs, padding_mask)
        from tfbidaf.layers.recurrence import block, fused, fused_gru, fused_lstm, onnx

        cells = [direction.cell for direction in self.directions]
        weights = [(c.kernel.value, c.recurrent_kernel.value, c.bias.value) for c in cells]
        is_gru = self.kind is keras.layers.GRU
        if implementation == "onnx":
            return onnx.bidirectional(self.kind.__name__, inputs, padding_mask, weights)
        if implementation == "fused":
            cell = fused_gru if is_gru else fused_lstm
            return fused.bidirectional(cell, inputs, padding_mask, weights)
        loop = block.gru if is_gru else block.lstm
        return block.bidirectional(loop, inputs, padding_mask, weights)

    def _with_keras(self, inputs: Tensor, padding_mask: Tensor) -> Tensor:
        first = ops.equal(ops.arange(ops.shape(inputs)[1], dtype="int32"), 0)
        never_empty = ops.logical_or(padding_mask, first)  # cuDNN fails on an empty row.
        forward, backward = (each(inputs, mask=never_empty) for each in self.directions)
        states = ops.concatenate([forward, ops.flip(backward, axis=1)], axis=-1)
        return states * ops.cast(ops.expand_dims(padding_mask, -1), states.dtype)

    def compute_output_shape(self, inputs_shape: Shape) -> Shape:
        return (*inputs_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


@keras.saving.register_keras_serializable(package="tfbidaf")
class BiLSTM(_Bidirectional):
    kind = keras.layers.LSTM


@keras.saving.register_keras_serializable(package="tfbidaf")
class BiGRU(_Bidirectional):
    """Its reset gate acts after the recurrent product, as in cuDNN and PyTorch."""

    kind = keras.layers.GRU
