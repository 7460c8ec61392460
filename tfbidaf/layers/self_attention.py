import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, mask_logits, masked_softmax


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
class GatedSelfAttention(keras.layers.Layer):
    """Scales each state by a gate that compares it with the other positions (Fiore).

    `s = softmax_i(tanh(x_i W_1) W_2 + b)`, for each feature, and `out_i = sigmoid(s_i) * x_i`.
    The gate therefore stays between 0.5 and 0.731.

    Call arguments:
        states: Floats, `[B, N, dim]`. The output has the same shape.
        padding_mask: Booleans, `[B, N]`.
    """

    def build(self, states_shape: Shape) -> None:
        dim = states_shape[-1]
        self.inner_kernel = self.add_weight(name="inner_kernel", shape=(dim, dim))
        self.kernel = self.add_weight(name="kernel", shape=(dim, dim))

    def call(self, states: Tensor, padding_mask: Tensor) -> Tensor:
        # The bias is the same at every position, so it cancels in the softmax.
        logits = ops.matmul(ops.tanh(ops.matmul(states, self.inner_kernel)), self.kernel)
        shares = ops.softmax(mask_logits(logits, ops.expand_dims(padding_mask, 2)), axis=1)
        return ops.cast(ops.sigmoid(shares), states.dtype) * states

    def compute_output_shape(self, states_shape: Shape) -> Shape:
        return states_shape
