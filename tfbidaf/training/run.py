"""Assembles a training run from its parts."""

import math
from pathlib import Path

import numpy as np

from tfbidaf.answering.network import Member, Network
from tfbidaf.answering.onnx_network import OnnxNetwork
from tfbidaf.answering.reader import Reader
from tfbidaf.config.schema import Config
from tfbidaf.console import counted, log
from tfbidaf.evaluation.scoring import Scores
from tfbidaf.model.builder import build_for_answering, build_model, get_weights, set_weights
from tfbidaf.storage import files, graphs
from tfbidaf.storage.models import StoredModel
from tfbidaf.storage.run_folder import Arrays, RunFolder
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.preparation import Inputs
from tfbidaf.training.dev_scores import score_dev
from tfbidaf.training.hardware import Hardware
from tfbidaf.training.keras_network import KerasNetwork
from tfbidaf.training.loop import Loop
from tfbidaf.training.trainer import Trainer
from tfbidaf.vectors.vocabulary import Vocabulary

_PRODUCTS_PER_SQUARED_UNIT = 100


def train(
    inputs: Inputs, folder: RunFolder, hardware: Hardware, max_steps: int | None, share: float = 1
) -> None:
    """Stops after `share` of the steps that the schedule and `max_steps` allow."""
    config, vocabulary, source = inputs.config, inputs.vocabulary, inputs.source
    describer = WordDescriber(
        vocabulary.words, config.model.embedding.characters, vocabulary.pieces
    )
    table = describer.table(inputs.corpus.words)
    plan = BatchPlan(inputs.corpus, config, table.get("pieces"))
    hardware = hardware.fitted_to(plan, config.training, _size(config, vocabulary))
    log.info(f"Training on {hardware.description}.")
    if not folder.started:
        folder.create(config, vocabulary, inputs.digest, inputs.data.tally.ids)
    folder.note_hardware(hardware.description)
    with hardware.strategy.scope():
        model = build_model(config, vocabulary, hardware.precision)
    if config.model.own_layers and not (folder.path / graphs.GRAPH).exists():
        from tfbidaf.export import own_graph  # Layers that cannot answer are not worth training.

        fresh_model = build_for_answering(config, vocabulary)
        stored = StoredModel(folder.path, config, vocabulary, get_weights(fresh_model))
        own_graph.write_graph(fresh_model, stored)
    first_weights = None
    if source:  # Either model may lack the other's verifier.
        fresh = get_weights(model)
        taken = {name: source.weights[name] for name in fresh if name in source.weights}
        set_weights(model, fresh | taken)
        first_weights = fresh | _silent_verifier(fresh) | taken

    def evaluate(weights: Arrays, step: int) -> Scores:
        network = _network(StoredModel(folder.path, config, vocabulary, dict(weights)), step)
        reader = Reader([Member(network, describer, config.text, config.model.output.abstains)])
        fixed = config.abstention.threshold
        if fixed is None and source and not step:
            fixed = source.threshold
        return score_dev(reader, inputs.data, config.abstention, fixed, folder.history())

    size = sum(weight.shape.num_elements() for weight in model.trainable_weights)
    steps = counted(plan.steps, "step")
    log.info(f"{size:,} trained weights, {steps}, {plan.steps_per_epoch:,} to an epoch.")
    if hardware.compiles:
        log.info(
            f"It will pause to compile each of these passage lengths: {plan.buckets.tolist()}."
        )
    trainer = Trainer(model, config.optimizer, hardware)
    Loop(config.training, folder, trainer, plan, table, evaluate).run(
        max_steps, first_weights, share
    )
    best, scores = hardware.workers.share(lambda: (folder.best_weights(), folder.best()))
    if not hardware.workers.is_chief:
        folder.save_best(best, scores)
    elif not scores["step"]:
        log.warning(
            "Training never beat the starting weights, so they are kept. Check the labels, add "
            "questions, or lower optimizer.learning_rate."
        )
    _write_graph(config, vocabulary, folder.path)


def _size(config: Config, vocabulary: Vocabulary) -> int:
    """The hidden size of a model without an encoder that takes as long over a token."""
    weights = vocabulary.encoder.transformer.weights if vocabulary.encoder else {}
    products = sum(weight.size for name, weight in weights.items() if name.endswith("_kernel"))
    return math.isqrt(config.model.hidden_size**2 + products // _PRODUCTS_PER_SQUARED_UNIT)


def _silent_verifier(weights: Arrays) -> dict[str, np.ndarray]:
    """Returns a last layer that doubts no answer, so that an untrained verifier has no say."""
    values = {"verifier/decide_kernel": 0, "verifier/decide_bias": -10}
    return {name: np.full_like(weights[name], values[name]) for name in values.keys() & weights}


def _network(stored: StoredModel, step: int) -> Network:
    """ONNX Runtime scores fastest, but converting the model would delay the first step.

    An encoder repays that at once, and only there does it answer in int8, as it will later.
    """
    if step or stored.vocabulary.encoder:
        _write_graph(stored.config, stored.vocabulary, stored.folder)
        return OnnxNetwork(stored)
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    return KerasNetwork(model)


def _write_graph(config: Config, vocabulary: Vocabulary, folder: Path) -> None:
    """Once is enough: the graph holds for all later weights, so a killed run has it too."""
    if not (folder / graphs.GRAPH).exists():
        from tfbidaf.export.onnx_graph import convert  # Its import takes a while.

        files.write_bytes(folder / graphs.GRAPH, convert(build_for_answering(config, vocabulary)))
