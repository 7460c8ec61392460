"""The tf.data pipeline: turns the plan's rows into padded batches, one stream for each replica."""

import numpy as np
import tensorflow as tf
from numpy.lib.recfunctions import structured_to_unstructured

from tfbidaf.model.inputs import model_inputs, padded_rows
from tfbidaf.text.word_table import Arrays
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import FILLER, RIVAL, ROW

Batch = tuple[dict[str, tf.Tensor], dict[str, tf.Tensor]]  # The model's inputs, and the labels.
_as_written = tf.autograph.experimental.do_not_convert  # Converting would delay the first step.


def make_dataset(
    plan: BatchPlan,
    table: Arrays,
    first_step: int,
    passes: int,
    context: tf.distribute.InputContext,
) -> tf.data.Dataset:
    """Returns this worker's batches from `first_step` on, with its replicas' batches in turn.

    A batch has a leading axis of `passes` shards. Each shard is built whole, since a table of
    distinct words cannot be split by rows. The labels name each row's `example`, and in `context`
    its window's place in the corpus, for a loss that has targets of its own.
    """
    shards = context.num_replicas_in_sync * passes
    local = shards // context.num_input_pipelines
    mine = slice(context.input_pipeline_id * local, (context.input_pipeline_id + 1) * local)
    tokens = tf.constant(plan.corpus.tokens)
    words = {name: tf.constant(column) for name, column in table.items()}
    question_width = int(np.r_[plan.corpus.rows["question_length"], plan.corpus.typed[:, 1]].max())

    def plan_epoch(number: np.int64) -> tuple[np.ndarray, np.ndarray]:
        steps = plan.epoch(int(number), shards)
        return structured_to_unstructured(steps), plan.widths(steps).astype(np.int32)

    shape = [plan.steps_per_epoch, shards, plan.rows_per_shard(shards), len(ROW.names or ())]

    @_as_written
    def steps_of(epoch: tf.Tensor) -> tf.data.Dataset:
        rows, widths = tf.numpy_function(plan_epoch, [epoch], [tf.int32] * 2, stateful=False)
        steps = tf.ensure_shape(rows, shape), tf.ensure_shape(widths, shape[:1])
        return tf.data.Dataset.from_tensor_slices(steps)

    @_as_written
    def pad(step: tf.Tensor, width: tf.Tensor) -> dict[str, tf.Tensor]:
        column = dict(zip(ROW.names or (), tf.unstack(step, axis=-1), strict=True))
        asked = (column["first"] != FILLER) & (column["first"] != RIVAL)
        questions = tf.reduce_sum(tf.cast(asked, tf.float32))
        return {
            **{name: values[mine] for name, values in column.items()},
            "width": tf.fill([local], width),
            "weight": tf.fill([local], 1 / questions),
        }

    @_as_written
    def assemble(rows: dict[str, tf.Tensor]) -> Batch:
        inputs = model_inputs(
            words,
            padded_rows(tokens, rows["context"], rows["context_length"], rows["width"]),
            padded_rows(tokens, rows["question"], rows["question_length"], question_width),
            rows["width"],
        )
        labels = {name: rows[name] for name in ("first", "last", "weight", "example", "context")}
        labels |= {"group": rows["question"], "real": rows["first"] != FILLER}
        return _pad_table(inputs), labels

    epoch, done = divmod(first_step, plan.steps_per_epoch)
    steps = tf.data.Dataset.counter(epoch).flat_map(steps_of).skip(done)
    return steps.map(pad).unbatch().map(assemble).padded_batch(passes).prefetch(2 * local)


def _pad_table(inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """Gives the word table one of two lengths for each bucket, since XLA compiles each shape."""
    most = tf.size(inputs["context"]) + tf.size(inputs["question"]) + 1
    used = tf.size(inputs["word_ids"])
    usual = most * 5 // 8
    extra = tf.where(used <= usual, usual, most) - used
    return {
        name: tf.pad(values, [[0, extra]] + [[0, 0]] * (values.shape.rank - 1))
        if name.startswith("word_")
        else values
        for name, values in inputs.items()
    }
