from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, mask_logits, masked_softmax


@keras.saving.register_keras_serializable(package="tfbidaf")
class AnswerPointer(keras.layers.Layer):
    """Points at the start of the answer, then at its end (Blundell & Li's Answer Pointer).

    `H_0 = sum_j softmax_j(v . tanh(W_q q_j + V_q)) q_j`. For t = 1, 2 the logits are
    `v . tanh(W_c r_i + V_c H_(t-1) + b_a)`, and `H_1 = LSTM(sum_i softmax_i(logits_1) r_i, H_0)`
    with a zero cell state. `H` is as wide as the question's states.

    Args:
        recurrence: `"lstm"`, or `"gru"` for `H_1` as in R-Net.

    Call arguments:
        context: Floats `r`, `[B, N, context_dim]`.
        question: Floats `q`, `[B, M, dim]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.

    Returns:
        Start and end logits, each `[B, N]`, in float32 and -1e9 at padding.
    """

    def __init__(self, recurrence: str = "lstm", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if recurrence not in ("lstm", "gru"):
            raise ValueError(
                f"`recurrence` must be 'lstm' or 'gru'. Received: recurrence={recurrence!r}"
            )
        self.recurrence = recurrence

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        wide, dim = context_shape[-1], question_shape[-1]
        self.question_kernel = self.add_weight(name="question_kernel", shape=(dim, dim))
        self.question_bias = self.add_weight(
            name="question_bias", shape=(dim,), initializer="zeros"
        )
        self.context_kernel = self.add_weight(name="context_kernel", shape=(wide, dim))
        self.state_kernel = self.add_weight(name="state_kernel", shape=(dim, dim))
        self.bias = self.add_weight(name="bias", shape=(dim,), initializer="zeros")
        self.score_weight = self.add_weight(name="score_weight", shape=(dim, 1))
        kind = keras.layers.GRUCell if self.recurrence == "gru" else keras.layers.LSTMCell
        self.cell = kind(dim, dtype=self.dtype_policy, name="cell")
        self.cell.build((None, wide))

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        question_logits = self._score(
            ops.matmul(question, self.question_kernel) + self.question_bias
        )
        state = _pool(question, question_logits, question_mask)  # [B, dim]
        keys = ops.matmul(context, self.context_kernel) + self.bias  # [B, N, dim]
        start = self._score(keys + ops.expand_dims(ops.matmul(state, self.state_kernel), 1))
        memory = [state] if self.recurrence == "gru" else [state, ops.zeros_like(state)]
        state, _ = self.cell(_pool(context, start, context_mask), memory)
        end = self._score(keys + ops.expand_dims(ops.matmul(state, self.state_kernel), 1))
        return mask_logits(start, context_mask), mask_logits(end, context_mask)

    def _score(self, hidden: Tensor) -> Tensor:
        return ops.squeeze(ops.matmul(ops.tanh(hidden), self.score_weight), -1)

    def compute_output_spec(self, context: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return tuple(keras.KerasTensor(context.shape[:2], "float32") for _ in range(2))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "recurrence": self.recurrence}


@keras.saving.register_keras_serializable(package="tfbidaf")
class BilinearPointer(keras.layers.Layer):
    """Points with a summary of the question, which the start updates (FusionNet, section 3.2).

    `u = sum_j softmax_j(w . q_j) q_j`. The start's logits are `u W_S c_i`. The end's are
    `v W_E c_i`, where `v = GRU(sum_i softmax_i(start) c_i, u)`.

    Call arguments:
        context: Floats `c`, `[B, N, context_dim]`.
        question: Floats `q`, `[B, M, dim]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.

    Returns:
        Start and end logits, each `[B, N]`, in float32 and -1e9 at padding.
    """

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        wide, dim = context_shape[-1], question_shape[-1]
        self.summary_kernel = self.add_weight(name="summary_kernel", shape=(dim, 1))
        self.start_kernel = self.add_weight(name="start_kernel", shape=(dim, wide))
        self.end_kernel = self.add_weight(name="end_kernel", shape=(dim, wide))
        self.cell = keras.layers.GRUCell(dim, dtype=self.dtype_policy, name="cell")
        self.cell.build((None, wide))

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        def point(state: Tensor, kernel: Tensor) -> Tensor:
            query = ops.expand_dims(ops.matmul(state, kernel), 2)  # [B, context_dim, 1]
            return ops.squeeze(ops.matmul(context, query), 2)

        question_logits = ops.squeeze(ops.matmul(question, self.summary_kernel), 2)
        state = _pool(question, question_logits, question_mask)  # [B, dim]
        start = point(state, self.start_kernel)
        state, _ = self.cell(_pool(context, start, context_mask), [state])
        end = point(state, self.end_kernel)
        return mask_logits(start, context_mask), mask_logits(end, context_mask)

    def compute_output_spec(self, context: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return tuple(keras.KerasTensor(context.shape[:2], "float32") for _ in range(2))


@keras.saving.register_keras_serializable(package="tfbidaf")
class LinearPointer(keras.layers.Layer):
    """Gives each token the logit `w . x_i` (Blundell & Li, step 6).

    Call arguments:
        states: Floats, `[B, N, dim]`.
        padding_mask: Booleans, `[B, N]`.

    Returns:
        Logits, `[B, N]`, in float32 and -1e9 at padding.
    """

    def build(self, states_shape: Shape) -> None:
        self.kernel = self.add_weight(name="kernel", shape=(states_shape[-1], 1))

    def call(self, states: Tensor, padding_mask: Tensor) -> Tensor:
        return mask_logits(ops.squeeze(ops.matmul(states, self.kernel), -1), padding_mask)

    def compute_output_spec(self, states: Tensor, padding_mask: Tensor) -> Tensor:
        return keras.KerasTensor(states.shape[:2], "float32")


def _pool(states: Tensor, logits: Tensor, mask: Tensor) -> Tensor:
    return ops.squeeze(ops.matmul(ops.expand_dims(masked_softmax(logits, mask), 1), states), 1)
