from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, masked_softmax, positive
from tfbidaf.layers.implementation import current_implementation
from tfbidaf.storage.graphs import STATES_INPUT
from tfbidaf.vectors.transformer import CHANGE, DOWN, UP


@keras.saving.register_keras_serializable(package="tfbidaf")
class ContextualVectors(keras.layers.Layer):
    """A frozen BERT encoder (Devlin et al. 2019), with low-rank adapters (Hu et al. 2021).

    `x = norm(words + positions + segments)`. Each layer then gives `x = norm(x + mix(attend(x)))`
    and `x = norm(x + contract(gelu(expand(x))))`. Where a layer is adapted, a kernel `W` acts as
    `W + down @ up`, and its biases and norms get a trained change. All changes start at zero.
    Pieces past the last position share that one. The caller assigns the weights in `frozen`.

    Args:
        shapes: The shape of each frozen weight, by the names of `vectors.transformer`.
        heads: The attention heads of a layer.
        epsilon: That of the norms.
        rank: The adapters' rank, or 0 for none.
        frozen_layers: How many of the lowest layers have none, and so need no gradient.

    Call arguments:
        pieces: Integers, `[B, L]`, 0 at padding.
        segments: 0 in the question and 1 in the passage, `[B, L]`.

    Returns:
        The last layer's states, `[B, L, width]`.
    """

    def __init__(
        self,
        shapes: dict[str, Shape],
        heads: int,
        epsilon: float = 1e-12,
        rank: int = 0,
        frozen_layers: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.shapes = {name: tuple(shape) for name, shape in shapes.items()}
        self.heads = positive("heads", heads)
        self.epsilon = epsilon
        self.rank = rank
        self.frozen_layers = frozen_layers
        self.depth = sum(name.endswith("_qkv_kernel") for name in shapes)
        self.width = self.shapes["words"][1]

    def build(self, pieces_shape: Shape) -> None:
        frozen, trained = {}, {}
        for name, shape in self.shapes.items():
            layer = name.partition("_")[0]
            frozen[name] = self.add_weight(
                name=name,
                shape=shape,
                initializer="zeros",
                trainable=False,
                autocast=name.endswith(("_kernel", "_bias")),
            )
            if not (self.rank and layer.isdigit() and int(layer) >= self.frozen_layers):
                continue
            if name.endswith("_kernel"):
                spread = keras.initializers.RandomNormal(stddev=shape[0] ** -0.5)
                parts = {
                    DOWN: ((shape[0], self.rank), spread),
                    UP: ((self.rank, shape[1]), "zeros"),
                }
            else:
                parts = {CHANGE: (shape, "zeros")}
            for part, (size, initializer) in parts.items():
                trained[name + part] = self.add_weight(
                    name=name + part,
                    shape=size,
                    initializer=initializer,
                    autocast=name.endswith(("_kernel", "_bias")),
                )
        self.frozen, self.trained = frozen, trained

    def call(self, pieces: Tensor, segments: Tensor) -> Tensor:
        if current_implementation() == "onnx":  # `answering.onnx_encoder` supplies the states.
            import tensorflow as tf

            with tf.name_scope(""):
                return tf.compat.v1.placeholder("float32", [None, None, self.width], STATES_INPUT)
        rows, length = ops.shape(pieces)
        positions = ops.minimum(ops.arange(length, dtype="int32"), self.shapes["positions"][0] - 1)
        tables = {"words": pieces, "positions": positions, "segments": segments}
        states = sum(ops.take(self.frozen[name], ids, axis=0) for name, ids in tables.items())
        states = self._norm(ops.reshape(states, (-1, self.width)), "embedding")  # [B * L, width]
        real = ops.reshape(pieces > 0, (rows, 1, 1, length))
        size = self.width // self.heads
        for number in range(self.depth):
            joined = ops.reshape(self._dense(states, f"{number}_qkv"), (rows, length, -1, size))
            query, key, value = ops.split(ops.transpose(joined, (0, 2, 1, 3)), 3, axis=1)
            scores = ops.matmul(query * size**-0.5, ops.swapaxes(key, 2, 3))  # [B, heads, L, L]
            found = ops.transpose(ops.matmul(masked_softmax(scores, real), value), (0, 2, 1, 3))
            mixed = self._dense(ops.reshape(found, (-1, self.width)), f"{number}_mix")
            states = self._norm(states + mixed, f"{number}_mix")
            inner = ops.gelu(self._dense(states, f"{number}_expand"), approximate=False)
            outer = self._dense(inner, f"{number}_contract")
            states = self._norm(states + outer, f"{number}_contract")
        return ops.reshape(states, (rows, length, self.width))

    def _dense(self, states: Tensor, name: str) -> Tensor:
        kernel = f"{name}_kernel"
        result = ops.matmul(states, self.frozen[kernel]) + self._vector(f"{name}_bias")
        if kernel + DOWN not in self.trained:
            return result
        down, up = self.trained[kernel + DOWN], self.trained[kernel + UP]
        return result + ops.matmul(ops.matmul(states, down), up)

    def _norm(self, states: Tensor, name: str) -> Tensor:
        wide = ops.cast(states, "float32")
        centred = wide - ops.mean(wide, axis=-1, keepdims=True)
        scale = ops.rsqrt(ops.mean(centred * centred, axis=-1, keepdims=True) + self.epsilon)
        result = centred * scale * self._vector(f"{name}_gamma") + self._vector(f"{name}_beta")
        return ops.cast(result, self.compute_dtype)

    def _vector(self, name: str) -> Tensor:
        change = self.trained.get(name + CHANGE)
        return self.frozen[name] if change is None else self.frozen[name] + change

    def compute_output_spec(self, pieces: Tensor, segments: Tensor) -> Tensor:
        return keras.KerasTensor((*pieces.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        names = ("heads", "epsilon", "rank", "frozen_layers")
        settings = {name: getattr(self, name) for name in names}
        return {**super().get_config(), "shapes": dict(self.shapes), **settings}


@keras.saving.register_keras_serializable(package="tfbidaf")
class StatesAt(keras.layers.Layer):
    """Picks from each row of `states`, `[B, L, dim]`, those at its `places`, `[B, N]`."""

    def call(self, states: Tensor, places: Tensor) -> Tensor:
        rows, length = ops.shape(states)[:2]
        starts = ops.expand_dims(ops.arange(rows, dtype="int32") * length, 1)
        return ops.take(ops.reshape(states, (-1, states.shape[-1])), starts + places, axis=0)

    def compute_output_spec(self, states: Tensor, places: Tensor) -> Tensor:
        return keras.KerasTensor((*places.shape, states.shape[-1]), self.compute_dtype)
