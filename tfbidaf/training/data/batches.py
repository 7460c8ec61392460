"""The tf.data pipeline: turns the plan's rows into padded batches, one stream for each replica."""

import numpy as np
import tensorflow as tf
from numpy.lib.recfunctions import structured_to_unstructured

from tfbidaf.model.inputs import model_inputs, padded_rows
from tfbidaf.text.word_table import Arrays
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import FILLER, RIVAL, ROW, Targets

Batch = tuple[dict[str, tf.Tensor], dict[str, tf.Tensor]]  # The model's inputs, and the labels.
_LEAST_SHARE = 0.01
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
    distinct words cannot be split by rows. With a teacher, the labels have soft `targets` too.
    """
    shards = context.num_replicas_in_sync * passes
    local = shards // context.num_input_pipelines
    mine = slice(context.input_pipeline_id * local, (context.input_pipeline_id + 1) * local)
    tokens = tf.constant(plan.corpus.tokens)
    words = {name: tf.constant(column) for name, column in table.items()}
    taught = plan.corpus.targets and Targets(*map(tf.constant, plan.corpus.targets))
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
        labels = {name: rows[name] for name in ("first", "last", "weight", "example")}
        labels |= {"group": rows["question"], "real": rows["first"] != FILLER}
        if taught:
            labels["targets"] = _soft_targets(taught, rows, plan.corpus.capitals)
        return _pad_table(inputs), labels

    epoch, done = divmod(first_step, plan.steps_per_epoch)
    steps = tf.data.Dataset.counter(epoch).flat_map(steps_of).skip(done)
    return steps.map(pad).unbatch().map(assemble).padded_batch(passes).prefetch(2 * local)


def _soft_targets(taught: Targets, rows: dict[str, tf.Tensor], capitals: int) -> tf.Tensor:
    """Mixes label and teacher, `[B, 2, N]`. What a row's sum lacks of 1 is for no answer.

    The teacher's shares are those within the window. Where it has none there, the label stands.
    """
    own = Targets(*(tf.gather(column, tf.maximum(rows["example"], 0)) for column in taught))
    begin = tf.where(rows["context"] >= capitals, rows["context"] - capitals, rows["context"])
    places = own.places - begin[:, None, None]
    shares = own.shares * tf.cast(places < rows["context_length"][:, None, None], tf.float32)
    teacher = tf.reduce_sum(tf.one_hot(places, rows["width"]) * shares[..., None], axis=2)
    total = tf.reduce_sum(teacher, axis=2, keepdims=True)
    is_asked = (rows["first"] != FILLER) & (rows["first"] != RIVAL)
    applies = is_asked & tf.reduce_all(total > _LEAST_SHARE, axis=[1, 2])
    weight = (own.weight * tf.cast(applies, tf.float32))[:, None, None]
    teacher = tf.math.divide_no_nan(teacher, total) * own.answerable[:, None, None]
    gold = tf.one_hot(tf.stack([rows["first"], rows["last"]], axis=1), rows["width"])
    return weight * teacher + (1 - weight) * gold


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
