from typing import Any

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, positive


@keras.saving.register_keras_serializable(package="tfbidaf")
class CharCNN(keras.layers.Layer):
    """Turns the characters of each word into one vector (Blundell & Li, step 1).

    `out = max_t relu(conv(embed(characters))_t)`, over the word's real characters, with "same"
    padding. Padding counts as a zero vector, and a word of pure padding gives zeros.

    Args:
        filters: Width of the output.
        kernel_size: Characters that each filter sees.
        embedding_size: Width of a character's vector.
        symbols: Number of character ids, padding included.
        convolutions: How many follow each other before the maximum, each with its ReLU.

    Call arguments:
        characters: Integers, `[..., characters]`, with 0 as padding.

    Example:
        `CharCNN(filters=64)(ids)` maps `[B, N, 8]` to `[B, N, 64]`.
    """

    def __init__(
        self,
        filters: int = 100,
        kernel_size: int = 5,
        embedding_size: int = 20,
        symbols: int = 256,
        convolutions: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.filters = positive("filters", filters)
        self.kernel_size = positive("kernel_size", kernel_size)
        self.embedding_size = positive("embedding_size", embedding_size)
        self.symbols = positive("symbols", symbols)
        self.convolutions = positive("convolutions", convolutions)

    def build(self, characters_shape: Shape) -> None:
        self.embeddings = self.add_weight(
            name="embeddings",
            shape=(self.symbols, self.embedding_size),
            initializer=keras.initializers.RandomNormal(stddev=0.5),
        )
        self.kernel, self.bias = self._add_convolution("", self.embedding_size)
        self.later = [
            self._add_convolution(f"_{number}", self.filters)
            for number in range(1, self.convolutions)
        ]

    def _add_convolution(self, suffix: str, channels: int) -> list[keras.Variable]:
        shape = (self.kernel_size * channels, self.filters)
        return [
            self.add_weight(name=f"kernel{suffix}", shape=shape),
            self.add_weight(name=f"bias{suffix}", shape=(self.filters,), initializer="zeros"),
        ]

    def call(self, characters: Tensor) -> Tensor:
        embedded = ops.take(self.embeddings, characters, axis=0)
        real = ops.cast(ops.expand_dims(ops.not_equal(characters, 0), -1), embedded.dtype)
        responses = self._convolve(embedded * real, self.kernel, self.bias) * real
        for kernel, bias in self.later:
            responses = self._convolve(ops.relu(responses), kernel, bias) * real
        return ops.relu(ops.max(responses, axis=-2))

    def _convolve(self, values: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        """Shifted copies and one product: on a CPU, far faster to differentiate than `conv`."""
        length = ops.shape(values)[-2]
        edges = [(self.kernel_size - 1) // 2, self.kernel_size // 2]
        padded = ops.pad(values, [[0, 0]] * (ops.ndim(values) - 2) + [edges, [0, 0]])
        patches = [padded[..., at : at + length, :] for at in range(self.kernel_size)]
        return ops.matmul(ops.concatenate(patches, axis=-1), kernel) + bias

    def compute_output_shape(self, characters_shape: Shape) -> Shape:
        return (*characters_shape[:-1], self.filters)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "filters": self.filters,
            "kernel_size": self.kernel_size,
            "embedding_size": self.embedding_size,
            "symbols": self.symbols,
            "convolutions": self.convolutions,
        }
