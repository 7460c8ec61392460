"""Batches in the form that Keras's `fit` and its standard losses take."""

import itertools
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from tfbidaf.model.inputs import model_inputs, padded_rows
from tfbidaf.text.word_table import Arrays
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import FILLER

Tensors = dict[str, tf.Tensor]

_COLUMNS = ("context", "context_length", "question", "question_length", "first", "last")


def fit_dataset(plan: BatchPlan, table: Arrays, abstains: bool) -> tf.data.Dataset:
    """Each pass over it is the next epoch of `plan`, which has no rival windows."""
    tokens, epochs = tf.constant(plan.corpus.tokens), itertools.count()
    words = {name: tf.constant(column) for name, column in table.items()}

    def steps() -> Iterator[dict[str, np.ndarray]]:
        for [rows] in plan.epoch(next(epochs), shards=1):
            yield {name: rows[name][rows["first"] != FILLER] for name in _COLUMNS}

    @tf.autograph.experimental.do_not_convert
    def assemble(rows: Tensors) -> tuple[Tensors, ...]:
        lengths = {side: rows[f"{side}_length"] for side in ("context", "question")}
        sides = [padded_rows(tokens, rows[s], n, tf.reduce_max(n)) for s, n in lengths.items()]
        inputs = model_inputs(words, *sides)
        labels = {"start": tf.maximum(rows["first"], 0), "end": tf.maximum(rows["last"], 0)}
        if not abstains:
            return inputs, labels
        answerable = tf.cast(rows["first"] >= 0, tf.float32)
        labels["no_answer"] = tf.stack([1 - answerable] * 2, axis=1)
        # Cross-entropy takes the mean over the two odds, and our own loss their sum.
        weights = {"start": answerable, "end": answerable, "no_answer": 2 + 0 * answerable}
        return inputs, labels, weights

    signature = dict.fromkeys(_COLUMNS, tf.TensorSpec([None], tf.int32))
    dataset = tf.data.Dataset.from_generator(steps, output_signature=signature).map(assemble)
    return dataset.apply(tf.data.experimental.assert_cardinality(plan.steps_per_epoch)).prefetch(2)
