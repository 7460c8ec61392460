"""Assembles a training run from its parts."""

import keras
import tensorflow as tf

from tfbidaf import scoring
from tfbidaf.answering.network import build_graph
from tfbidaf.answering.reader import Reader
from tfbidaf.console import say
from tfbidaf.data.vocabulary import Vocabulary
from tfbidaf.model import build_model, set_weights
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import Arrays, RunFolder
from tfbidaf.training.batch_plan import BatchPlan
from tfbidaf.training.corpus import Corpus, encode
from tfbidaf.training.hardware import choose_hardware
from tfbidaf.training.job import Data, Job, inputs_digest, read_data
from tfbidaf.training.loop import Loop
from tfbidaf.training.trainer import Trainer
from tfbidaf.training.word_choice import build_vocabulary, extend_vocabulary


def run(job: Job, folder: RunFolder, max_steps: int | None) -> tuple[Reader, Data]:
    """Trains, and returns a reader with the best weights and the data that it was scored on."""
    config = job.config
    hardware = choose_hardware(config.training, config.model.hidden_size)
    say(f"Training on {hardware.description}.")
    data = read_data(config)
    corpus = encode(data.train, config.text, data.tally)
    data.tally.report()
    vocabulary, first_weights = _open_run(job, folder, data, corpus)

    keras.utils.set_random_seed(config.seed)
    with hardware.strategy.scope():
        model = build_model(config, vocabulary, hardware.precision)
    if first_weights:
        set_weights(model, first_weights)
    # Scoring has its own float32 model, so it never disturbs the weights being trained.
    graph, scored_model = build_graph(config, vocabulary)
    reader = Reader(graph.search)

    def evaluate(weights: Arrays) -> scoring.Scores:
        set_weights(scored_model, weights)
        answers = reader([e.question for e in data.dev], [e.context for e in data.dev])
        return scoring.score(data.dev, [answer["answer"] for answer in answers])

    plan = BatchPlan(corpus, config.training, config.seed)
    size = sum(weight.numpy().size for weight in model.trainable_weights)
    say(f"{size:,} trained weights, {plan.steps:,} steps, {plan.steps_per_epoch:,} to an epoch.")
    if not hardware.on_gpu:
        say(f"Passage lengths to compile, each at its first step: {plan.buckets.tolist()}.")
    table = graph.describer(tf.constant(corpus.words))
    loop = Loop(config, folder, Trainer(model, config.optimizer, hardware), plan, table, evaluate)
    loop.run(max_steps, score_first=job.start_from is not None)
    set_weights(scored_model, folder.best_weights())
    return reader, data


def _open_run(
    job: Job, folder: RunFolder, data: Data, corpus: Corpus
) -> tuple[Vocabulary, Arrays | None]:
    """Returns the run's vocabulary, and the weights to start from if it is a new fine-tuning."""
    inputs = inputs_digest(job, data)
    if folder.started:
        folder.require_inputs(inputs)
        return models.read_vocabulary(folder.path, job.config), None
    weights = None
    if job.start_from:
        source = models.read_model(job.start_from, job.vectors)
        weights = source.weights
        is_bundle = "hub_vectors" in models.read_manifest(job.start_from)
        vectors = (source.config if is_bundle else job.config).vectors
        vocabulary = extend_vocabulary(source.vocabulary, corpus.counts(), vectors)
    else:
        vocabulary = build_vocabulary(corpus.counts(), job.config.vectors)
    folder.create(job.config, vocabulary, inputs, data.tally.ids)
    return vocabulary, weights
