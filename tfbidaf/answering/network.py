"""Builds the prediction graph around a Keras model."""

import keras

from tfbidaf.answering.graph import Arrays, PredictionGraph
from tfbidaf.config.schema import Config
from tfbidaf.data.vocabulary import Vocabulary
from tfbidaf.layers.paths import use_path
from tfbidaf.model import build_model, set_weights
from tfbidaf.storage.models import StoredModel
from tfbidaf.text.inputs import WordDescriber


def build_graph(config: Config, vocabulary: Vocabulary) -> tuple[PredictionGraph, keras.Model]:
    """Returns a float32 graph with neither XLA nor cuDNN ops, and the untrained model in it."""
    without_dropout = config.model.model_copy(update={"dropout": 0.0})
    model = build_model(config.model_copy(update={"model": without_dropout}), vocabulary)

    def network(inputs: Arrays) -> Arrays:
        with use_path("block"):
            return model({name: inputs[name] for name in model.input})

    describer = WordDescriber(vocabulary.words, config.model.embedding.characters)
    return PredictionGraph(network, describer, config.text), model


def restore_graph(stored: StoredModel) -> tuple[PredictionGraph, keras.Model]:
    graph, model = build_graph(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    return graph, model
