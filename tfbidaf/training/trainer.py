"""The model, its optimiser and one training step, on any `tf.distribute` strategy."""

import math
import operator
from collections.abc import Callable, Mapping

import keras
import numpy as np
import tensorflow as tf

from tfbidaf.config.schema import OptimizerConfig
from tfbidaf.layers.implementation import Implementation, use_implementation
from tfbidaf.training import schedule
from tfbidaf.training.data.batches import Batch
from tfbidaf.training.hardware import Hardware
from tfbidaf.training.loss import span_loss
from tfbidaf.training.optimizers import make_optimizer

Tensors = Mapping[str, tf.Tensor]
Loss = Callable[[Tensors, Tensors], tf.Tensor]  # Of the model's outputs and a batch's labels.


class Trainer:
    """Holds everything that a step changes. Build `model` in the strategy's scope."""

    def __init__(
        self,
        model: keras.Model,
        config: OptimizerConfig,
        hardware: Hardware,
        loss: Loss = span_loss,
    ) -> None:
        self.loss = loss
        self.model = model
        self.config = config
        self.hardware = hardware
        self.scaled = hardware.precision == "mixed_float16"
        with hardware.strategy.scope():
            self.optimizer = make_optimizer(config)
            if self.scaled:
                self.optimizer = keras.optimizers.LossScaleOptimizer(self.optimizer)
            self.optimizer.build(model.trainable_weights)
        averaged = model.trainable_weights if config.ema_decay else []
        self.averages = {weight.path: tf.Variable(weight.numpy()) for weight in averaged}
        # On a CPU, XLA also fuses the elementwise work between the layers. cuDNN cannot use it.
        self._gradients = tf.function(
            self._differentiate, jit_compile=hardware.compiles, autograph=False
        )
        self._graph = tf.function(self._step, autograph=False)

    def step(self, batches: tf.data.Iterator, done: int, total: int) -> tuple[float, float]:
        """Takes the step after `done` of `total`, and returns its loss and its learning rate.

        The loss is NaN if the gradients are not finite.
        """
        self.optimizer.learning_rate = rate = schedule.learning_rate(self.config, done, total)
        decay = tf.constant(schedule.average_decay(self.config, done), tf.float32)
        loss, norm = (self._step if done < self.hardware.eager_steps else self._graph)(
            batches, decay
        )
        # In float16 an overflow is routine: the optimiser skips the step and lowers its scale.
        return float(loss) if self.scaled or math.isfinite(norm) else math.nan, rate

    def weights(self) -> dict[str, np.ndarray]:
        """Returns the weights to predict with: the moving averages, where they are kept."""
        return {w.path: self.averages.get(w.path, w).numpy() for w in self.model.trainable_weights}

    def state(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value.numpy()) for name, value in self._variables().items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        for name, variable in self._variables().items():
            if name in state:  # A run that moves to float16 has no loss scale yet.
                variable.assign(state[name])

    def _variables(self) -> dict[str, keras.Variable | tf.Variable]:
        inner = self.optimizer.inner_optimizer if self.scaled else self.optimizer
        seeded = [layer for layer in self.model.layers if isinstance(layer, keras.layers.Dropout)]
        variables = {f"model/{weight.path}": weight for weight in self.model.trainable_weights}
        variables |= {f"random/{layer.name}": layer.seed_generator.state for layer in seeded}
        variables |= {f"average/{path}": average for path, average in self.averages.items()}
        variables |= {f"optimizer/{variable.name}": variable for variable in inner.variables}
        if self.scaled:
            variables["loss_scale/scale"] = self.optimizer.dynamic_scale
            variables["loss_scale/steps"] = self.optimizer.step_counter
        return variables

    def _step(self, batches: tf.data.Iterator, decay: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        update = tf.autograph.experimental.do_not_convert(self._update)
        result = self.hardware.strategy.run(update, (next(batches),))
        for weight in self.model.trainable_weights:
            if (average := self.averages.get(weight.path)) is not None:
                average.assign_sub((1 - decay) * (average - tf.convert_to_tensor(weight.value)))
        return self.hardware.strategy.experimental_local_results(result)[0]

    def _update(self, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        """Sums the replicas' gradients before clipping, so that any number of them train alike."""
        weights, replica = self.model.trainable_weights, tf.distribute.get_replica_context()
        scale = self.optimizer.scale_loss(tf.constant(1.0))
        loss, gradients = replica.all_reduce("SUM", self._accumulate(batch, scale))
        if self.config.l2:
            pairs = zip(gradients, weights, strict=True)
            gradients = [gradient + scale * self.config.l2 * weight for gradient, weight in pairs]
        norm = tf.linalg.global_norm(gradients) / scale
        # The optimiser sums over the replicas once more.
        factor = tf.minimum(1.0, self.config.clip_norm / norm) / replica.num_replicas_in_sync
        self.optimizer.apply([gradient * factor for gradient in gradients], weights)
        return loss, norm

    def _accumulate(self, batch: Batch, scale: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        total = None
        for number in range(self.hardware.passes):
            with tf.control_dependencies(tf.nest.flatten(total) if total else []):  # One at a time.
                shard = tf.nest.map_structure(operator.itemgetter(number), batch)
            part = (self._differentiate if tf.executing_eagerly() else self._gradients)(
                shard, scale
            )
            total = tf.nest.map_structure(tf.add, total, part) if total else part
        assert total is not None
        return total

    def _differentiate(self, batch: Batch, scale: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        inputs, labels = batch
        with (
            use_implementation(self._implementation()),
            tf.GradientTape() as tape,
        ):
            logits = self.model({name: inputs[name] for name in self.model.input}, training=True)
            loss = self.loss(logits, labels)
        gradients = tape.gradient(loss, self.model.trainable_weights, output_gradients=scale)
        # Dense, because Adam would square the slices of a repeated id before summing them.
        return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]

    def _implementation(self) -> Implementation:
        if self.hardware.on_gpu:
            return "keras"
        return "fused" if self.hardware.compiles and not tf.executing_eagerly() else "block"
