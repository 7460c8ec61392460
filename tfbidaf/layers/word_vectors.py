from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, positive


@keras.saving.register_keras_serializable(package="tfbidaf")
class FrozenVectors(keras.layers.Layer):
    """Looks up pretrained vectors, which the caller assigns to `table`.

    Call arguments:
        ids: Integers of any shape. The output has one more axis, of length `size`.
    """

    def __init__(self, words: int, size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.words = positive("words", words)
        self.size = positive("size", size)

    def build(self, ids_shape: Shape) -> None:
        self.table = self.add_weight(
            name="table",
            shape=(self.words, self.size),
            initializer="zeros",
            trainable=False,
            autocast=False,  # Or mixed precision would convert the whole table at each step.
        )

    def call(self, ids: Tensor) -> Tensor:
        return ops.cast(ops.take(self.table, ids, axis=0), self.compute_dtype)

    def compute_output_shape(self, ids_shape: Shape) -> Shape:
        return (*ids_shape, self.size)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "words": self.words, "size": self.size}


@keras.saving.register_keras_serializable(package="tfbidaf")
class TrainedVectors(keras.layers.Layer):
    """Learns a vector for each of the first `words` ids. Later ids give zeros.

    Args:
        scale: Standard deviation of the first values: 0 where they add to pretrained vectors.

    Call arguments:
        ids: Integers of any shape. The output has one more axis, of length `size`.
    """

    def __init__(self, words: int, size: int, scale: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.words = positive("words", words)
        self.size = positive("size", size)
        self.scale = scale

    def build(self, ids_shape: Shape) -> None:
        self.table = self.add_weight(
            name="table",
            shape=(self.words, self.size),
            initializer=keras.initializers.RandomNormal(stddev=self.scale),
            autocast=False,
        )

    def call(self, ids: Tensor) -> Tensor:
        rows = ops.take(self.table, ops.minimum(ids, self.words - 1), axis=0)
        rows *= ops.cast(ops.expand_dims(ids < self.words, -1), rows.dtype)
        return ops.cast(rows, self.compute_dtype)

    def compute_output_shape(self, ids_shape: Shape) -> Shape:
        return (*ids_shape, self.size)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "words": self.words, "size": self.size, "scale": self.scale}
