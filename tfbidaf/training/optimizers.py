"""Keras's optimisers, with each weight's update done by one of TensorFlow's fused kernels.

Keras's own update is over a dozen ops, each a pass over the weight. With a large table of word
vectors, that shows in the time of a step. The arithmetic and the stored variables are the same.
"""

import keras
import tensorflow as tf

from tfbidaf.config.schema import OptimizerConfig


class Adam(keras.optimizers.Adam):
    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, rate: tf.Tensor) -> None:
        index = self._get_variable_index(variable)
        step = tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


class Adadelta(keras.optimizers.Adadelta):
    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, rate: tf.Tensor) -> None:
        index = self._get_variable_index(variable)
        tf.raw_ops.ResourceApplyAdadelta(
            var=variable.handle,
            accum=self._accumulated_grads[index].value.handle,
            accum_update=self._accumulated_delta_vars[index].value.handle,
            lr=rate,
            rho=self.rho,
            epsilon=self.epsilon,
            grad=gradient,
        )


def make_optimizer(config: OptimizerConfig) -> keras.optimizers.Optimizer:
    shared = {"epsilon": config.epsilon, "weight_decay": config.weight_decay or None}
    if config.kind == "adadelta":
        return Adadelta(config.learning_rate, rho=config.beta_2, **shared)
    return Adam(config.learning_rate, beta_2=config.beta_2, **shared)
