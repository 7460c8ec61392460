import keras
import numpy as np
import pytest
import tensorflow as tf
from support import randomise

from tfbidaf.layers.implementation import use_implementation
from tfbidaf.layers.recurrence.bidirectional import BiGRU, BiLSTM

pytestmark = pytest.mark.filterwarnings("ignore:.*mask attached")  # From the stock layer.

generator = np.random.default_rng(0)
INPUTS = generator.normal(size=(4, 7, 5)).astype(np.float32)
UPSTREAM = generator.normal(size=(4, 7, 6)).astype(np.float32)
MASK = np.arange(7) < np.array([[7], [3], [1], [0]])


def twins(kind, dtype="float32"):
    stock = keras.layers.Bidirectional(kind.kind(3, return_sequences=True))
    ours = kind(3, dtype=dtype)
    for layer in (stock, ours):
        layer.build(INPUTS.shape)
        randomise(layer)
    return stock, ours


def differentiate(layer, function):
    inputs, mask, upstream = map(tf.constant, (INPUTS, MASK, UPSTREAM))
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        states = tf.cast(function(inputs, mask), tf.float32)
    return [states, *tape.gradient(states, [inputs, *layer.trainable_weights], upstream)]


@pytest.mark.parametrize(
    ("path", "dtype", "tolerance"),
    [
        ("keras", "float32", 1e-5),
        ("block", "float32", 1e-5),
        ("block", "mixed_bfloat16", 1e-1),
        ("fused", "float32", 1e-5),
        ("fused", "mixed_float16", 2e-2),
        ("fused", "mixed_bfloat16", 1e-1),
    ],
)
@pytest.mark.parametrize("kind", [BiLSTM, BiGRU])
def test_outputs_and_gradients_match_the_stock_layer(kind, path, dtype, tolerance):
    stock, ours = twins(kind, dtype)
    expected = differentiate(stock, lambda inputs, mask: stock(inputs, mask=mask))
    with use_implementation(path):
        actual = differentiate(ours, ours)
    assert len(actual) == 8
    for found, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=tolerance)


def test_left_to_itself_it_takes_the_block_op_unless_it_is_compiled():
    _, layer = twins(BiLSTM)
    plain, compiled = (
        tf.function(layer, jit_compile=each, autograph=False) for each in (False, True)
    )
    inputs = tf.constant(INPUTS), tf.constant(MASK)
    assert "BlockLSTMV2" in str(plain.get_concrete_function(*inputs).graph.as_graph_def())
    np.testing.assert_allclose(compiled(*inputs), plain(*inputs), atol=1e-5)
