"""Saves the prediction graph as a SavedModel that needs nothing but TensorFlow."""

from collections.abc import Sequence
from pathlib import Path

import keras
import tensorflow as tf

from tfbidaf import limits
from tfbidaf.export.saved_model.graph import search
from tfbidaf.export.saved_model.token_logits import Member, Tensors
from tfbidaf.export.saved_model.tokenizer import find, valid_utf8
from tfbidaf.export.saved_model.word_table import WordDescriber
from tfbidaf.layers.implementation import use_implementation
from tfbidaf.model.builder import build_for_answering, set_weights
from tfbidaf.storage.models import FORMAT_VERSION, StoredModel
from tfbidaf.text.patterns import WORD


def export(
    stored: Sequence[StoredModel], threshold: float, folder: Path, own: Sequence[keras.Model] = ()
) -> None:
    """`own` takes the place of the models that the configs describe."""
    models = own or [_restore(each) for each in stored]
    members = [_member(*pair) for pair in zip(stored, models, strict=True)]
    question = tf.TensorSpec([None], tf.string, "question")
    context = tf.TensorSpec([None], tf.string, "context")

    @tf.function(
        input_signature=[question, context, tf.TensorSpec([], tf.int32, "k")], autograph=False
    )
    def top_k(question: tf.Tensor, context: tf.Tensor, k: tf.Tensor) -> Tensors:
        return _answer(members, question, context, k, threshold)

    @tf.function(input_signature=[question, context], autograph=False)
    def best(question: tf.Tensor, context: tf.Tensor) -> Tensors:
        return {
            name: values[:, 0] for name, values in top_k(question, context, tf.constant(1)).items()
        }

    root = tf.Module()
    root.format_version = tf.Variable(FORMAT_VERSION, trainable=False)
    root.weights = [weight.value for model in models for weight in model.weights]
    root.vocabularies = [member.describer for member in members]
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, str(folder), {"serving_default": best, "top_k": top_k}, options)


def _restore(stored: StoredModel) -> keras.Model:
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    return model


def _member(stored: StoredModel, model: keras.Model) -> Member:
    def network(inputs: Tensors) -> Tensors:
        with use_implementation("block"):
            return model({name: inputs[name] for name in model.input})

    config = stored.config
    words, pieces = stored.vocabulary.words, stored.vocabulary.pieces
    describer = WordDescriber(words, config.model.embedding.characters, pieces)
    return Member(network, describer, config.text, config.model.output.abstains)


def _answer(
    members: Sequence[Member],
    question: tf.Tensor,
    context: tf.Tensor,
    k: tf.Tensor,
    threshold: float,
) -> Tensors:
    question, context = valid_utf8(question), valid_utf8(context)
    with tf.control_dependencies(_checks(question, context, k)):
        found = search(members, tf.identity(question), tf.identity(context), k, threshold)
    start, end = found["start"], found["end"]
    # The space lets an empty context be sliced too.
    texts = tf.broadcast_to(tf.expand_dims(context + " ", 1), tf.shape(start))
    answer = tf.strings.substr(texts, start, end - start, unit="UTF8_CHAR")
    return {"answer": answer, "score": found["score"], "start": start, "end": end}


def _checks(question: tf.Tensor, context: tf.Tensor, k: tf.Tensor) -> list[tf.Operation]:
    def within(texts: tf.Tensor, limit: int) -> tf.Tensor:
        return tf.reduce_all(tf.strings.length(texts, unit="UTF8_CHAR") <= limit)

    words = find(f"{WORD}+", context).pieces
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
