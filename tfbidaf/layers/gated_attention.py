from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, masked_softmax, positive


@keras.saving.register_keras_serializable(package="tfbidaf")
class GatedAttention(keras.layers.Layer):
    """Attends to a memory, and gates each state with what it found (R-Net, Wang et al. 2017).

    `s_ij = v . tanh(x_i W_x + m_j W_m)`, `c_i = sum_j softmax_j(s_ij) m_j`,
    `out_i = sigmoid([x_i; c_i] W_g) * [x_i; c_i]`. With the states as their own memory, this is
    self-matching.

    Args:
        units: Width of the projections that are compared.
        score: `"additive"`, which holds `N * M * units` numbers for each row, or `"dot"` for
            `s_ij = relu(x_i W_x) . relu(m_j W_m) / sqrt(units)`, which holds `N * M`.

    Call arguments:
        states: Floats `x`, `[B, N, dim]`.
        memory: Floats `m`, `[B, M, memory_dim]`.
        memory_mask: Booleans, `[B, M]`.

    Returns:
        `out`, `[B, N, dim + memory_dim]`, and the weights, `[B, N, M]`.
    """

    def __init__(self, units: int, score: str = "additive", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if score not in ("additive", "dot"):
            raise ValueError(f"`score` must be 'additive' or 'dot'. Received: score={score!r}")
        self.units = positive("units", units)
        self.score = score

    def build(self, states_shape: Shape, memory_shape: Shape) -> None:
        dim, memory_dim = states_shape[-1], memory_shape[-1]
        self.state_kernel = self.add_weight(name="state_kernel", shape=(dim, self.units))
        self.memory_kernel = self.add_weight(name="memory_kernel", shape=(memory_dim, self.units))
        self.gate_kernel = self.add_weight(name="gate_kernel", shape=(dim + memory_dim,) * 2)
        if self.score == "additive":
            self.score_weight = self.add_weight(name="score_weight", shape=(self.units,))

    def call(self, states: Tensor, memory: Tensor, memory_mask: Tensor) -> tuple[Tensor, Tensor]:
        rows = ops.matmul(states, self.state_kernel)
        columns = ops.matmul(memory, self.memory_kernel)
        if self.score == "additive":
            pairs = ops.expand_dims(rows, 2) + ops.expand_dims(columns, 1)  # [B, N, M, units]
            scores = ops.sum(ops.tanh(pairs) * self.score_weight, axis=-1)
        else:
            keys = ops.relu(columns) * self.units**-0.5
            scores = ops.matmul(ops.relu(rows), ops.swapaxes(keys, 1, 2))
        weights = masked_softmax(scores, ops.expand_dims(memory_mask, 1))  # [B, N, M]
        joined = ops.concatenate([states, ops.matmul(weights, memory)], axis=-1)
        return ops.sigmoid(ops.matmul(joined, self.gate_kernel)) * joined, weights

    def compute_output_shape(self, states_shape: Shape, memory_shape: Shape) -> Shape:
        rows = states_shape[:2]
        return (*rows, states_shape[2] + memory_shape[2]), (*rows, memory_shape[1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "score": self.score}
