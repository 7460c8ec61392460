from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, masked_softmax, positive


@keras.saving.register_keras_serializable(package="tfbidaf")
class FullyAwareAttention(keras.layers.Layer):
    """Compares words by their histories, and fetches one level (FusionNet, Huang et al. 2018).

    `S_ij = relu(x_i U) D relu(y_j U)^T`, `out_i = sum_j softmax_j(S_ij) v_j`. `D` is diagonal, so
    the score is symmetric. It starts at `1 / sqrt(units)`.

    Args:
        units: Width of the projection `U`.

    Call arguments:
        history: Floats `x`, `[B, N, dim]`: each word's vectors from all layers, joined.
        memory_history: The same for the words attended to, `y`, `[B, M, dim]`.
        memory: Floats `v`, `[B, M, memory_dim]`.
        memory_mask: Booleans, `[B, M]`.

    Returns:
        `out`, `[B, N, memory_dim]`, and the weights, `[B, N, M]`.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = positive("units", units)

    def build(self, history_shape: Shape, memory_history_shape: Shape) -> None:
        if history_shape[-1] != memory_history_shape[-1]:
            raise ValueError(
                "`history` and `memory_history` must have one width. "
                f"Received: {history_shape[-1]} and {memory_history_shape[-1]}"
            )
        self.kernel = self.add_weight(name="kernel", shape=(history_shape[-1], self.units))
        start = keras.initializers.Constant(self.units**-0.5)
        self.diagonal = self.add_weight(name="diagonal", shape=(self.units,), initializer=start)

    def call(
        self, history: Tensor, memory_history: Tensor, memory: Tensor, memory_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        rows = ops.relu(ops.matmul(history, self.kernel))
        columns = ops.relu(ops.matmul(memory_history, self.kernel)) * self.diagonal
        scores = ops.matmul(rows, ops.swapaxes(columns, 1, 2))  # [B, N, M]
        weights = masked_softmax(scores, ops.expand_dims(memory_mask, 1))
        return ops.matmul(weights, memory), weights

    def compute_output_shape(self, history_shape: Shape, memory_shape: Shape) -> Shape:
        return (*history_shape[:2], memory_shape[2]), (*history_shape[:2], memory_shape[1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
