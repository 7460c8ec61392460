from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, positive
from tfbidaf.layers.paths import current_path


@keras.saving.register_keras_serializable(package="tfbidaf")
class BiLSTM(keras.layers.Layer):
    """A bidirectional LSTM that never reads padding, and gives zeros there.

    Args:
        units: Width of each direction.

    Call arguments:
        inputs: Floats, `[B, N, dim]`.
        padding_mask: Booleans, `[B, N]`.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = positive("units", units)
        self.directions = [
            keras.layers.LSTM(
                units,
                return_sequences=True,
                go_backwards=name == "backward",
                dtype=self.dtype_policy,
                name=name,
            )
            for name in ("forward", "backward")
        ]

    def build(self, inputs_shape: Shape) -> None:
        for lstm in self.directions:
            lstm.build(inputs_shape)
            lstm.supports_masking = True  # It does, but Keras warns that it does not.

    def call(self, inputs: Tensor, padding_mask: Tensor) -> Tensor:
        path = current_path()
        if path == "keras":
            return self._keras_bilstm(inputs, padding_mask)
        from tfbidaf.layers import block_lstm, fused_lstm  # These import TensorFlow.

        cells = [lstm.cell for lstm in self.directions]
        weights = [(c.kernel.value, c.recurrent_kernel.value, c.bias.value) for c in cells]
        return (fused_lstm if path == "fused" else block_lstm).bilstm(inputs, padding_mask, weights)

    def _keras_bilstm(self, inputs: Tensor, padding_mask: Tensor) -> Tensor:
        first = ops.equal(ops.arange(ops.shape(inputs)[1], dtype="int32"), 0)
        never_empty = ops.logical_or(padding_mask, first)  # cuDNN fails on an empty row.
        forward, backward = (lstm(inputs, mask=never_empty) for lstm in self.directions)
        states = ops.concatenate([forward, ops.flip(backward, axis=1)], axis=-1)
        return states * ops.cast(ops.expand_dims(padding_mask, -1), states.dtype)

    def compute_output_shape(self, inputs_shape: Shape) -> Shape:
        return (*inputs_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
