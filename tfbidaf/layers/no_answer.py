"""Two ways to say that a passage holds no answer.

Both give the log-odds of no answer, float32 `[B, 2]`: one for the start's softmax and one for the
end's. They are the logits of one more position, less the log-sum-exp of the passage's.
"""

from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, mask_logits, masked_softmax, positive

_REACH = 12.0  # Tokens over which nearness to the answer falls by a factor of e.


@keras.saving.register_keras_serializable(package="tfbidaf")
class NoAnswerToken(keras.layers.Layer):
    """Takes the no-answer token's position out of the logits again (Fiore).

    Call arguments:
        start: Masked logits, `[B, 1 + N + extra]`. The token is first. Whatever follows the
            passage's last real token, such as a question, also means no answer.
        end: The same.
        context_mask: Booleans, `[B, N]`.

    Returns:
        The passage's start and end logits, each `[B, N]`, and the log-odds of no answer.
    """

    def call(self, start: Tensor, end: Tensor, context_mask: Tensor) -> tuple[Tensor, ...]:
        positions = ops.arange(ops.shape(start)[1], dtype="int32")
        lengths = ops.sum(ops.cast(context_mask, "int32"), axis=1, keepdims=True)
        outside = ops.logical_or(ops.equal(positions, 0), positions > lengths)
        width = ops.shape(context_mask)[1]
        inside = [mask_logits(each[:, 1 : 1 + width], context_mask) for each in (start, end)]
        odds = [
            ops.logsumexp(mask_logits(whole, outside), axis=1) - ops.logsumexp(passage, axis=1)
            for whole, passage in zip((start, end), inside, strict=True)
        ]
        return (*inside, ops.stack(odds, axis=1))

    def compute_output_spec(self, start: Tensor, end: Tensor, context_mask: Tensor) -> Tensor:
        shapes = [context_mask.shape, context_mask.shape, (start.shape[0], 2)]
        return tuple(keras.KerasTensor(shape, "float32") for shape in shapes)


@keras.saving.register_keras_serializable(package="tfbidaf")
class Verifier(keras.layers.Layer):
    """Asks whether the text around the likeliest answer supports every word of the question.

    With `p` the mean of the start's and the end's distributions, a token's nearness is
    `n_i = sum_k p_k exp(-|i - k| / 12)`. Each question word attends to the passage with
    `a_j = sum_i softmax_i(t cos(q_j, c_i) + u log(n_i + 0.01)) c_i`, and is compared with what it
    found: `r_j = relu(W [q_j; q_j * a_j; |q_j - a_j|; max_i n_i cos(q_j, c_i)] + b)`. A hidden
    layer reads the maximum and the mean of `r`, the states that each pointer picks, and each
    pointer's largest probability and log-sum-exp.

    Args:
        units: Width of `r` and of the hidden layer.

    Call arguments:
        context: Floats, `[B, N, dim]`.
        question: Floats, `[B, M, dim]`.
        states: What the two pointers read, each `[B, N, any]`.
        logits: Their masked logits, each float32 `[B, N]`.
        context_mask: Booleans, `[B, N]`.
        question_mask: Booleans, `[B, M]`.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "autocast": False})  # The logits stay in float32.
        self.units = positive("units", units)

    def build(self, context_shape: Shape, states_shape: Shape) -> None:
        def dense(name: str, rows: int, columns: int) -> list[keras.Variable]:
            return [
                self.add_weight(name=f"{name}_kernel", shape=(rows, columns)),
                self.add_weight(name=f"{name}_bias", shape=(columns,), initializer="zeros"),
            ]

        self.scales = self.add_weight(name="scales", shape=(2,), initializer="ones")
        self.compare = dense("compare", 3 * context_shape[-1] + 1, self.units)
        width = 2 * self.units + sum(shape[-1] + 2 for shape in states_shape)
        self.hidden = dense("hidden", width, self.units)
        self.decide = dense("decide", self.units, 1)

    def call(
        self,
        context: Tensor,
        question: Tensor,
        states: list[Tensor],
        logits: list[Tensor],
        context_mask: Tensor,
        question_mask: Tensor,
    ) -> Tensor:
        dtype = self.compute_dtype
        context, question = ops.cast(context, dtype), ops.cast(question, dtype)
        pointers = [ops.softmax(each, axis=1) for each in logits]
        places = ops.cast(ops.arange(ops.shape(context)[1], dtype="int32"), "float32")
        fading = ops.exp(-ops.abs(ops.expand_dims(places, 1) - places) / _REACH)  # [N, N]
        nearness = ops.matmul(ops.stop_gradient(pointers[0] + pointers[1]) / 2, fading)
        nearness = ops.expand_dims(ops.cast(ops.where(context_mask, nearness, 0.0), dtype), 1)

        cosines = ops.matmul(_unit(question), ops.swapaxes(_unit(context), 1, 2))  # [B, M, N]
        sharpness, locality = ops.unstack(ops.cast(self.scales, dtype))
        scores = 10 * sharpness * cosines + locality * ops.log(nearness + 0.01)
        found = ops.matmul(masked_softmax(scores, ops.expand_dims(context_mask, 1)), context)
        support = ops.max(ops.relu(cosines) * nearness, axis=2, keepdims=True)
        parts = [question, question * found, ops.abs(question - found), support]
        real = ops.expand_dims(ops.cast(question_mask, dtype), 2)
        compared = ops.relu(self._dense(self.compare, parts)) * real  # [B, M, units]

        evidence = [ops.max(compared, axis=1)]
        evidence.append(ops.sum(compared, axis=1) / ops.maximum(ops.sum(real, axis=1), 1))
        for source, pointer, raw in zip(states, pointers, logits, strict=True):
            picked = ops.matmul(ops.expand_dims(ops.cast(pointer, dtype), 1), source)
            total = ops.clip(ops.logsumexp(raw, axis=1) / 10, -10, 10)
            confidence = ops.stack([ops.max(pointer, axis=1), total], axis=1)
            evidence += [ops.squeeze(picked, 1), ops.cast(confidence, dtype)]
        odds = self._dense(self.decide, [ops.relu(self._dense(self.hidden, evidence))])
        return ops.repeat(ops.cast(odds, "float32"), 2, axis=1)

    def _dense(self, weights: list[keras.Variable], parts: list[Tensor]) -> Tensor:
        kernel, bias = (ops.cast(weight, self.compute_dtype) for weight in weights)
        return ops.matmul(ops.concatenate(parts, axis=-1), kernel) + bias

    def compute_output_spec(self, context: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return keras.KerasTensor((context.shape[0], 2), "float32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def _unit(vectors: Tensor) -> Tensor:
    wide = ops.cast(vectors, "float32")  # A sum of squares can overflow in float16.
    scale = ops.rsqrt(ops.sum(wide * wide, axis=-1, keepdims=True) + 1e-4)
    return vectors * ops.cast(scale, vectors.dtype)
