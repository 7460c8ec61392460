"""Saves the prediction graph as a SavedModel that needs nothing but TensorFlow."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf

from tfbidaf import limits
from tfbidaf.answering.graph import PredictionGraph
from tfbidaf.answering.network import restore_graph
from tfbidaf.answering.reading import Tensors
from tfbidaf.storage.models import FORMAT_VERSION, StoredModel
from tfbidaf.text.tokenizer import valid_utf8


def export(stored: Sequence[StoredModel], threshold: float, out: Path) -> None:
    """Writes `out`, which must be new or empty, and which appears only once it is whole."""
    graph, models = restore_graph(stored)
    question = tf.TensorSpec([None], tf.string, "question")
    context = tf.TensorSpec([None], tf.string, "context")

    @tf.function(input_signature=[question, context, tf.TensorSpec([], tf.int32, "k")])
    def top_k(question: tf.Tensor, context: tf.Tensor, k: tf.Tensor) -> Tensors:
        return _answer(graph, question, context, k, threshold)

    @tf.function(input_signature=[question, context])
    def best(question: tf.Tensor, context: tf.Tensor) -> Tensors:
        return {name: values[:, 0] for name, values in top_k(question, context, 1).items()}

    root = tf.Module()
    root.format_version = tf.Variable(FORMAT_VERSION, trainable=False)
    root.weights = [weight.value for model in models for weight in model.weights]
    root.vocabularies = [member.describer.ids for member in graph.members]
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        folder = Path(scratch, "model")
        tf.saved_model.save(root, str(folder), {"serving_default": best, "top_k": top_k})
        if out.exists():
            out.rmdir()
        folder.rename(out)


def _answer(
    graph: PredictionGraph, question: tf.Tensor, context: tf.Tensor, k: tf.Tensor, threshold: float
) -> Tensors:
    question, context = valid_utf8(question), valid_utf8(context)
    with tf.control_dependencies(_checks(question, context, k)):
        owners = tf.range(tf.size(tf.identity(context)))
        found = graph.search(question, context, owners, k, tf.constant(threshold))
    start, end = found["start"], found["end"]
    # The space lets an empty context be sliced too.
    texts = tf.broadcast_to(tf.expand_dims(context + " ", 1), tf.shape(start))
    answer = tf.strings.substr(texts, start, end - start, unit="UTF8_CHAR")
    return {"answer": answer, "score": found["score"], "start": start, "end": end}


def _checks(question: tf.Tensor, context: tf.Tensor, k: tf.Tensor) -> list[tf.Operation]:
    def within(texts: tf.Tensor, limit: int) -> tf.Tensor:
        return tf.reduce_all(tf.strings.length(texts, unit="UTF8_CHAR") <= limit)

    words = tf.raw_ops.StringSplitV2(input=context, sep="").values
    conditions = {
        "Give one context for each question.": tf.size(question) == tf.size(context),
        f"k must be from 1 to {limits.TOP_K}.": (k >= 1) & (k <= limits.TOP_K),
    }
    for name, texts, limit in (
        (
            "question",
            tf.strings.regex_replace(question, r"[\s\p{Z}]+", ""),
            limits.QUESTION_CHARACTERS,
        ),
        ("context", context, limits.DOCUMENT_CHARACTERS),
        ("word", words, limits.TOKEN_CHARACTERS),
    ):
        conditions[f"A {name} is over the limit of {limit:,} characters."] = within(texts, limit)
    return [tf.debugging.Assert(holds, [message]) for message, holds in conditions.items()]
