"""Training steps through tfbidaf's own pipeline, model and trainer."""

import dataclasses

import numpy as np
from batch import ROWS, STEPS, VECTOR_SIZE, WORDS, make_batch
from turns import Work

from tfbidaf.config.loading import changed
from tfbidaf.config.schema import Config


def steps(config: Config, fused: bool = True) -> Work:
    """Unless `fused`, the step is the one that a GPU takes: Keras's own LSTM, without XLA."""
    from tfbidaf.model.builder import build_model
    from tfbidaf.text.word_table import WordDescriber
    from tfbidaf.training.data.batch_plan import BatchPlan
    from tfbidaf.training.data.batches import make_dataset
    from tfbidaf.training.data.corpus import ROW, Corpus
    from tfbidaf.training.hardware import choose_hardware
    from tfbidaf.training.trainer import Trainer
    from tfbidaf.vectors.vocabulary import Vocabulary

    hardware = choose_hardware(config.training, owns_process=True)
    batch, words = make_batch(), [f"word{number}" for number in range(WORDS)]
    tokens, rows = np.hstack(batch[:2]), np.zeros(ROWS, ROW)
    rows["context"] = np.arange(ROWS) * tokens.shape[1]
    rows["question"] = rows["context"] + batch.context.shape[1]
    rows["context_length"], rows["question_length"] = (np.count_nonzero(x, 1) for x in batch[:2])
    rows["first"], rows["last"] = batch.first, batch.last
    windows, documents = np.stack([rows["context"], rows["context_length"]], 1), np.arange(ROWS)
    corpus = Corpus(
        words,
        tokens.ravel(),
        np.zeros((2, 0)),
        [],
        rows,
        documents,
        windows,
        documents,
        windows.cumsum(1),
    )
    plan = BatchPlan(corpus, changed(config, {"training.steps": 1, "training.epochs": None}))
    table = WordDescriber(words, config.model.embedding.characters).table(words)
    vectors = np.random.default_rng(0).normal(0, 0.4, (WORDS, VECTOR_SIZE)).astype(np.float32)
    with hardware.strategy.scope():
        model = build_model(config, Vocabulary(words, vectors, 0), hardware.precision)
    trainer = Trainer(
        model, config.optimizer, dataclasses.replace(hardware, on_gpu=not fused, compiles=fused)
    )
    batches = iter(
        hardware.strategy.distribute_datasets_from_function(
            lambda context: make_dataset(plan, table, 0, hardware.passes, context)
        )
    )
    return lambda: [trainer.step(batches, 0, 1) for _ in range(STEPS)]
