"""Wires the stages together, and moves weights in and out of the model."""

import contextlib
import random
from collections.abc import Iterator, Mapping

import keras
import numpy as np

from tfbidaf.config.schema import Config
from tfbidaf.errors import TfbidafError
from tfbidaf.model import attention
from tfbidaf.model.embedding import embedding
from tfbidaf.model.encoder import encoder
from tfbidaf.model.modeling import modeling
from tfbidaf.model.output import decide, output
from tfbidaf.model.parts import Parts
from tfbidaf.vectors.vocabulary import Vocabulary


def build_model(config: Config, vocabulary: Vocabulary, precision: str = "float32") -> keras.Model:
    """Returns an untrained model, whose weights the config's seed fixes.

    Its outputs are `start` and `end`, float32 logits, `[B, N]`; if it can abstain, the log-odds
    `no_answer`, `[B, 2]`; and the attention weights that it has of `to_question`, `[B, N, M]`,
    and `to_context`, `[B, N]`.
    """
    with _settings(precision, config.seed):
        parts = Parts(config)
        history = encoder(parts, embedding(parts, vocabulary))
        attend = attention.choose(config.model.attention, history[:-1])
        flows, weights, question = attention.attention(parts, history, attend)
        pointers = [
            output(own, *modeling(own, flow, history[0].context), question) for own, flow in flows
        ]
        outputs = decide(parts, pointers, history)
        outputs.update(zip(("to_question", "to_context"), weights, strict=False))
        return keras.Model(parts.inputs, outputs, name="bidaf")


def build_for_answering(config: Config, vocabulary: Vocabulary) -> keras.Model:
    """Returns an untrained model in float32, without dropout."""
    without_dropout = config.model.model_copy(update={"dropout": 0.0})
    return build_model(config.model_copy(update={"model": without_dropout}), vocabulary)


@contextlib.contextmanager
def _settings(precision: str, seed: int) -> Iterator[None]:
    """New layers read the process's dtype policy, and draw their seeds from `random`."""
    policy, state = keras.config.dtype_policy(), random.getstate()
    keras.config.set_dtype_policy(precision)
    random.seed(seed)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)
        random.setstate(state)


def set_weights(model: keras.Model, weights: Mapping[str, np.ndarray]) -> None:
    for weight in model.trainable_weights:
        if weight.path not in weights or weights[weight.path].shape != tuple(weight.shape):
            raise TfbidafError(
                f"The stored weights do not fit {weight.path}, of shape {tuple(weight.shape)}. "
                "If that layer is your own, name the file that it was trained with in `code`."
            )
        weight.assign(weights[weight.path].astype(np.float32))


def get_weights(model: keras.Model) -> dict[str, np.ndarray]:
    return {weight.path: weight.numpy() for weight in model.trainable_weights}
