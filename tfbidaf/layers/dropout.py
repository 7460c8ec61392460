import keras

from tfbidaf.layers.common import Tensor
from tfbidaf.layers.implementation import current_implementation


@keras.saving.register_keras_serializable(package="tfbidaf")
class Dropout(keras.layers.Dropout):
    """Keras's dropout, with a cheaper source of random bits for training on a CPU.

    On a CPU, XLA's own generator takes over a third of a training step of `best.yaml`. Here each
    element's bits are a hash of its index and the seed, which XLA fuses with the work around it.
    """

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        if current_implementation() in ("auto", "keras") or not (training and self.rate):
            return super().call(inputs, training)
        import tensorflow as tf

        def scramble(bits: tf.Tensor) -> tf.Tensor:  # MurmurHash3's last step.
            for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
                bits = tf.bitwise.bitwise_xor(bits, tf.bitwise.right_shift(bits, shift)) * factor
            return bits

        seed, calls = tf.unstack(tf.cast(self.seed_generator.next(), tf.uint32))
        wanted = self.noise_shape or [None] * inputs.shape.rank
        shape = [size or tf.shape(inputs)[axis] for axis, size in enumerate(wanted)]
        indices = tf.reshape(tf.cast(tf.range(tf.reduce_prod(shape)), tf.uint32), shape)
        bits = scramble(indices * 0x9E3779B9 + scramble(seed + scramble(calls)))
        kept = tf.cast(bits >= int(self.rate * 2**32), inputs.dtype)
        return inputs * (kept / (1 - self.rate))
