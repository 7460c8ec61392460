from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor


@keras.saving.register_keras_serializable(package="tfbidaf")
class Highway(keras.layers.Layer):
    """Mixes a transform of the input with the input itself (Blundell & Li, step 2).

    `H = relu(z W_H + b_H)`, `T = sigmoid(z W_T + b_T)`, `out = H * T + z * (1 - T)`.

    Args:
        gate_bias: First value of `b_T`. Below 0, the layer starts nearer the identity.

    Call arguments:
        inputs: Floats, `[..., dim]`. The output has the same shape.
    """

    def __init__(self, gate_bias: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gate_bias = gate_bias

    def build(self, inputs_shape: Shape) -> None:
        dim = inputs_shape[-1]
        self.kernel = self.add_weight(name="kernel", shape=(dim, dim))
        self.bias = self.add_weight(name="bias", shape=(dim,), initializer="zeros")
        self.gate_kernel = self.add_weight(name="gate_kernel", shape=(dim, dim))
        self.gate_offset = self.add_weight(
            name="gate_bias", shape=(dim,), initializer=keras.initializers.Constant(self.gate_bias)
        )

    def call(self, inputs: Tensor) -> Tensor:
        transformed = ops.relu(ops.matmul(inputs, self.kernel) + self.bias)
        gate = ops.sigmoid(ops.matmul(inputs, self.gate_kernel) + self.gate_offset)
        return inputs + gate * (transformed - inputs)

    def compute_output_shape(self, inputs_shape: Shape) -> Shape:
        return inputs_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "gate_bias": self.gate_bias}
