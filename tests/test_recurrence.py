import keras
import numpy as np
import pytest
import tensorflow as tf
from support import randomise

from tfbidaf.layers.paths import use_path
from tfbidaf.layers.recurrent import BiGRU, BiLSTM

pytestmark = pytest.mark.filterwarnings("ignore:.*mask attached")  # From the stock layer.

generator = np.random.default_rng(0)
INPUTS = tf.constant(generator.normal(size=(4, 7, 5)), tf.float32)
UPSTREAM = tf.constant(generator.normal(size=(4, 7, 6)), tf.float32)
MASK = tf.sequence_mask([7, 3, 1, 0], 7)


def twins(kind, dtype="float32"):
    stock = keras.layers.Bidirectional(kind.kind(3, return_sequences=True))
    ours = kind(3, dtype=dtype)
    for layer in (stock, ours):
        layer.build(INPUTS.shape)
        randomise(layer)
    return stock, ours


def differentiate(layer, function):
    with tf.GradientTape() as tape:
        tape.watch(INPUTS)
        states = tf.cast(function(), tf.float32)
    return [states, *tape.gradient(states, [INPUTS, *layer.trainable_weights], UPSTREAM)]


@pytest.mark.parametrize(
    ("path", "dtype", "tolerance"),
    [
        ("keras", "float32", 1e-5),
        ("fused", "float32", 1e-5),
        ("fused", "mixed_float16", 2e-2),
        ("fused", "mixed_bfloat16", 1e-1),
    ],
)
@pytest.mark.parametrize("kind", [BiLSTM, BiGRU])
def test_outputs_and_gradients_match_the_stock_layer(kind, path, dtype, tolerance):
    stock, ours = twins(kind, dtype)
    expected = differentiate(stock, lambda: stock(INPUTS, mask=MASK))
    with use_path(path):
        actual = differentiate(ours, lambda: ours(INPUTS, MASK))
    assert len(actual) == 8
    for found, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=tolerance)


@pytest.mark.parametrize("kind", [BiLSTM, BiGRU])
def test_the_prediction_path_gives_the_stock_outputs(kind):
    stock, ours = twins(kind)
    with use_path("block"):
        np.testing.assert_allclose(ours(INPUTS, MASK), stock(INPUTS, mask=MASK), atol=1e-5)
