from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, mask_logits, masked_softmax


@keras.saving.register_keras_serializable(package="tfbidaf")
class BiDAFAttention(keras.layers.Layer):
    """Attends from context to question and back (Blundell & Li, step 4).

    `S_ij = w . [c_i; q_j; c_i * q_j]`, `a_i = sum_j softmax_j(S_ij) q_j`,
    `c' = sum_i softmax_i(max_j S_ij) c_i`, `out_i = [c_i; a_i; c_i * a_i; c_i * c']`.

    In Fiore's product form, each token has its own `c'_i`: row i of `R K^T C`, where
    `R = softmax_j(S)` and `K = softmax_i(S)`.

    Args:
        init: `"xavier"`, or `"dot"` to start `S` as a scaled dot product.
        query_to_context: `"max"`, or `"product"`.

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.
        return_weights: Also return the context-to-question weights, `[B, N, M]`, and the
            question-to-context weights, `[B, N]`: in the product form, the mean row of `R K^T`.
        compared: A context and a question to compute `S` from instead, such as after dropout.

    Example:
        `BiDAFAttention()(c, q, c_mask, q_mask)` has the shape `[B, N, 4 * dim]`.
    """

    def __init__(self, init: str = "xavier", query_to_context: str = "max", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if init not in ("xavier", "dot"):
            raise ValueError(f"`init` must be 'xavier' or 'dot'. Received: init={init!r}")
        if query_to_context not in ("max", "product"):
            raise ValueError(
                "`query_to_context` must be 'max' or 'product'. "
                f"Received: query_to_context={query_to_context!r}"
            )
        self.init = init
        self.query_to_context = query_to_context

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
        compared: list[Tensor] | None = None,
    ) -> Tensor:
        rows, columns = (ops.cast(side, context.dtype) for side in compared or (context, question))
        keys = columns * self.product_weight + self.context_weight  # [B, M, dim]
        similarity = ops.matmul(rows, ops.swapaxes(keys, 1, 2))  # [B, N, M]
        similarity += ops.expand_dims(ops.sum(columns * self.question_weight, axis=-1), 1)
        similarity = mask_logits(similarity, ops.expand_dims(question_mask, 1))
        to_question = ops.cast(ops.softmax(similarity, axis=-1), context.dtype)
        attended = ops.matmul(to_question, question)  # [B, N, dim]
        real = ops.expand_dims(context_mask, 1)
        if self.query_to_context == "max":
            to_context = masked_softmax(ops.expand_dims(ops.max(similarity, axis=-1), 1), real)
            to_context = ops.cast(to_context, context.dtype)  # [B, 1, N]
            summary = ops.matmul(to_context, context)
        else:
            back = ops.cast(masked_softmax(ops.swapaxes(similarity, 1, 2), real), context.dtype)
            summary = ops.matmul(to_question, ops.matmul(back, context))  # [B, N, dim]
            real = ops.cast(real, context.dtype)
            shares = real / ops.maximum(ops.sum(real, axis=2, keepdims=True), 1)
            to_context = ops.matmul(ops.matmul(shares, to_question), back)
        flow = ops.concatenate([context, attended, context * attended, context * summary], axis=-1)
        return (flow, to_question, ops.squeeze(to_context, 1)) if return_weights else flow

    def compute_output_spec(
        self,
        context: Tensor,
        question: Tensor,
        context_mask: Tensor,
        question_mask: Tensor,
        return_weights: bool = False,
        compared: list[Tensor] | None = None,
    ) -> Tensor:
        rows = context.shape[:2]
        shapes = [(*rows, 4 * context.shape[2]), (*rows, question.shape[1]), rows]
        specs = tuple(keras.KerasTensor(shape, self.compute_dtype) for shape in shapes)
        return specs if return_weights else specs[0]

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "init": self.init,
            "query_to_context": self.query_to_context,
        }


@keras.saving.register_keras_serializable(package="tfbidaf")
class DotAttention(keras.layers.Layer):
    """`a_i = sum_j softmax_j(c_i . q_j) q_j` (Blundell & Li's baseline).

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        question_mask: Booleans, `[B, M]`.

    Returns:
        `a`, `[B, N, dim]`, and the weights, `[B, N, M]`.
    """

    def call(self, context: Tensor, question: Tensor, question_mask: Tensor) -> tuple[Tensor, ...]:
        similarity = ops.matmul(context, ops.swapaxes(question, 1, 2))
        weights = masked_softmax(similarity, ops.expand_dims(question_mask, 1))
        return ops.matmul(weights, question), weights

    def compute_output_shape(self, context_shape: Shape, question_shape: Shape) -> Shape:
        return context_shape, (*context_shape[:2], question_shape[1])


@keras.saving.register_keras_serializable(package="tfbidaf")
class QuestionMean(keras.layers.Layer):
    """Stands in for attention: every token gets the same `out_i = [c_i; mean_j q_j]`.

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        question_mask: Booleans, `[B, M]`.
    """

    def call(self, context: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        shares = masked_softmax(ops.zeros_like(question[:, :, 0]), question_mask)
        mean = ops.matmul(ops.expand_dims(shares, 1), question)
        return ops.concatenate([context, ops.zeros_like(context) + mean], axis=-1)

    def compute_output_shape(self, context_shape: Shape) -> Shape:
        return (*context_shape[:-1], 2 * context_shape[-1])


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
