import keras
import numpy as np
import pytest
import tensorflow as tf

from tfbidaf.training.optimizers import Adadelta, Adam


def state_after_steps(optimizer):
    generator = np.random.default_rng(0)
    weights = [
        keras.Variable(generator.normal(size=shape), dtype="float32", name=name)
        for name, shape in [("table", (7, 3)), ("bias", (3,))]
    ]
    for step in range(6):
        optimizer.learning_rate = 0.5 / (1 + step)
        gradients = [generator.normal(size=w.shape) * (step != 3) for w in weights]
        optimizer.apply([tf.constant(each, tf.float32) for each in gradients], weights)
    return {variable.name: variable.numpy() for variable in [*weights, *optimizer.variables]}


@pytest.mark.parametrize(
    ("ours", "theirs", "decay"),
    [(Adam, keras.optimizers.Adam, "beta_2"), (Adadelta, keras.optimizers.Adadelta, "rho")],
)
def test_a_fused_optimiser_steps_and_stores_as_keras_does(ours, theirs, decay):
    settings = {decay: 0.8, "epsilon": 0.01, "weight_decay": 0.1}
    found, wanted = state_after_steps(ours(**settings)), state_after_steps(theirs(**settings))
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], atol=1e-6, err_msg=name)
