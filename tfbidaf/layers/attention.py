from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, mask_logits, masked_softmax


@keras.saving.register_keras_serializable(package="tfbidaf")
class BiDAFAttention(keras.layers.Layer):
    """Attends from context to question and back (Blundell & Li, step 4).

    `S_ij = w . [c_i; q_j; c_i * q_j]`, `a_i = sum_j softmax_j(S_ij) q_j`,
    `c' = sum_i softmax_i(max_j S_ij) c_i`, `out_i = [c_i; a_i; c_i * a_i; c_i * c']`.

    Args:
        init: `"xavier"`, or `"dot"` to start `S` as a scaled dot product.

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.
        return_weights: Also return the context-to-question weights, `[B, N, M]`, and the
            question-to-context weights, `[B, N]`.

    Example:
        `BiDAFAttention()(c, q, c_mask, q_mask)` has the shape `[B, N, 4 * dim]`.
    """

    def __init__(self, init: str = "xavier", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if init not in ("xavier", "dot"):
            raise ValueError(f"`init` must be 'xavier' or 'dot'. Received: init={init!r}")
        self.init = init

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        dim = context_shape[-1]
        if question_shape[-1] != dim:
            raise ValueError(
                "`context` and `question` must have one width. "
                f"Received: {dim} and {question_shape[-1]}"
            )
        limit = (6 / (3 * dim + 1)) ** 0.5  # Xavier's, for the whole of w.

        def part(name: str, constant: float) -> keras.Variable:
            initializer = (
                keras.initializers.Constant(constant)
                if self.init == "dot"
                else keras.initializers.RandomUniform(-limit, limit)
            )
            return self.add_weight(name=name, shape=(dim,), initializer=initializer)

        self.context_weight = part("context_weight", 0.0)
        self.question_weight = part("question_weight", 0.0)
        self.product_weight = part("product_weight", dim**-0.5)

    def call(
        self,
        context: Tensor,
        question: Tensor,
        context_mask: Tensor,
        question_mask: Tensor,
        return_weights: bool = False,
    ) -> Tensor:
        keys = question * self.product_weight + self.context_weight  # [B, M, dim]
        similarity = ops.matmul(context, ops.swapaxes(keys, 1, 2))  # [B, N, M]
        similarity += ops.expand_dims(ops.sum(question * self.question_weight, axis=-1), 1)
        similarity = mask_logits(similarity, ops.expand_dims(question_mask, 1))
        to_question = ops.cast(ops.softmax(similarity, axis=-1), context.dtype)
        to_context = masked_softmax(ops.max(similarity, axis=-1), context_mask)  # [B, N]
        to_context = ops.cast(to_context, context.dtype)
        attended = ops.matmul(to_question, question)  # [B, N, dim]
        summary = ops.matmul(ops.expand_dims(to_context, 1), context)  # [B, 1, dim]
        flow = ops.concatenate([context, attended, context * attended, context * summary], axis=-1)
        return (flow, to_question, to_context) if return_weights else flow

    def compute_output_spec(
        self,
        context: Tensor,
        question: Tensor,
        context_mask: Tensor,
        question_mask: Tensor,
        return_weights: bool = False,
    ) -> Tensor:
        rows = context.shape[:2]
        shapes = [(*rows, 4 * context.shape[2]), (*rows, question.shape[1]), rows]
        specs = tuple(keras.KerasTensor(shape, self.compute_dtype) for shape in shapes)
        return specs if return_weights else specs[0]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "init": self.init}


@keras.saving.register_keras_serializable(package="tfbidaf")
class SelfAttention(keras.layers.Layer):
    """Lets each token attend to the other tokens of its passage (Clark & Gardner 2018).

    `a_i = sum_(j != i) softmax_j(w . (x_i * x_j)) x_j`, `out_i = [x_i; a_i; x_i * a_i]`.
    A token that stands alone has `a = 0`.

    Call arguments:
        states: Floats, `[B, N, dim]`.
        padding_mask: Booleans, `[B, N]`.
    """

    def build(self, states_shape: Shape) -> None:
        dim = states_shape[-1]
        self.product_weight = self.add_weight(
            name="product_weight", shape=(dim,), initializer=keras.initializers.Constant(dim**-0.5)
        )

    def call(self, states: Tensor, padding_mask: Tensor) -> Tensor:
        similarity = ops.matmul(states * self.product_weight, ops.swapaxes(states, 1, 2))
        positions = ops.arange(ops.shape(states)[1], dtype="int32")
        others = ops.not_equal(ops.expand_dims(positions, 1), positions)  # [N, N]
        weights = masked_softmax(
            similarity, ops.logical_and(ops.expand_dims(padding_mask, 1), others)
        )
        has_company = ops.sum(ops.cast(padding_mask, "int32"), axis=1) > 1
        attended = ops.matmul(weights, states)
        attended *= ops.cast(ops.reshape(has_company, (-1, 1, 1)), attended.dtype)
        return ops.concatenate([states, attended, states * attended], axis=-1)

    def compute_output_shape(self, states_shape: Shape) -> Shape:
        return (*states_shape[:-1], 3 * states_shape[-1])


@keras.saving.register_keras_serializable(package="tfbidaf")
class AttentionPool(keras.layers.Layer):
    """Sums up a sequence as `sum_j softmax_j(w . x_j) x_j`, of shape `[B, 1, dim]`.

    Call arguments:
        states: Floats, `[B, M, dim]`.
        padding_mask: Booleans, `[B, M]`.
    """

    def build(self, states_shape: Shape) -> None:
        self.kernel = self.add_weight(name="kernel", shape=(states_shape[-1], 1))

    def call(self, states: Tensor, padding_mask: Tensor) -> Tensor:
        weights = masked_softmax(ops.squeeze(ops.matmul(states, self.kernel), -1), padding_mask)
        return ops.matmul(ops.expand_dims(weights, 1), states)

    def compute_output_shape(self, states_shape: Shape) -> Shape:
        return (states_shape[0], 1, states_shape[-1])
