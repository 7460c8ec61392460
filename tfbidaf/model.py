"""The BiDAF model: one functional graph from the arrays of `text.inputs` to span logits.

Each variant is an option on one of five stages: embedding, encoder, attention, modeling, output.
Layer names are the keys of stored weights, so they never change.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import keras
import numpy as np
from keras import layers, ops

from tfbidaf.config.schema import Config
from tfbidaf.data.vocabulary import Vocabulary
from tfbidaf.layers import AnswerPointer, BiDAFAttention, CharCNN, Highway
from tfbidaf.layers.attention import AttentionPool, SelfAttention
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.dropout import Dropout
from tfbidaf.layers.matching import SentenceOverlap, WordMatch
from tfbidaf.layers.pointer import LinearPointer
from tfbidaf.layers.recurrent import BiLSTM
from tfbidaf.layers.word_vectors import FrozenVectors, TrainedVectors


class _Pair(NamedTuple):
    context: Tensor
    question: Tensor


def build_model(config: Config, vocabulary: Vocabulary, precision: str = "float32") -> keras.Model:
    """Returns an untrained model whose outputs `start` and `end` are float32 logits, `[B, N]`."""
    previous = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        return _Builder(config, vocabulary).build()
    finally:
        keras.config.set_dtype_policy(previous)


def set_weights(model: keras.Model, weights: Mapping[str, np.ndarray]) -> None:
    for weight in model.trainable_weights:
        weight.assign(weights[weight.path].astype(np.float32))


class _Builder:
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        self.config = config.model
        self.vocabulary = vocabulary
        self.vector_size = config.vectors.size
        self.inputs: dict[str, Tensor] = {}
        self.rows = _Pair(self.input("context", None), self.input("question", None))
        self.masks = _Pair(*(ops.not_equal(rows, 0) for rows in self.rows))
        self.dropouts = 0

    def build(self) -> keras.Model:
        encoded = self.encoder(self.embedding())
        flow, modeled = self.modeling(self.attention(encoded))
        start, end = self.output(flow, modeled, encoded.question)
        return keras.Model(self.inputs, {"start": start, "end": end}, name="bidaf")

    def embedding(self) -> _Pair:
        """Embeds each distinct word once, and then spreads the table over the tokens."""
        config = self.config.embedding
        frozen, vectors = self.word_vectors()
        parts = [] if vectors is None else [vectors]
        if spelling := config.characters:
            cnn = CharCNN(spelling.filters, spelling.width, spelling.size, name="char_cnn")
            parts.append(cnn(self.input("word_characters", spelling.per_word)))
        table = ops.concatenate(parts, axis=-1)
        if config.projection:
            table = layers.Dense(config.projection, name="projection")(table)
        tokens = _Pair(*(self.dropout(ops.take(table, rows, axis=0)) for rows in self.rows))
        if config.match_features:
            tokens = self.add_match_features(tokens, frozen)
        for number in range(config.highways):
            tokens = _Pair(*map(Highway(name=f"highway_{number}"), tokens))
        return tokens

    def word_vectors(self) -> tuple[Tensor, Tensor]:
        """Returns the frozen vectors, and their sum with the trained ones. Either may be `None`."""
        table, trainable = self.vocabulary.vectors, self.vocabulary.trainable
        if table is None and not trainable:
            return None, None
        ids, frozen, size, scale = self.input("word_ids"), None, self.vector_size, 0.3
        if table is not None:
            lookup = FrozenVectors(len(table), table.shape[1], name="frozen_vectors")
            frozen, size, scale = lookup(ids), table.shape[1], 0.0
            lookup.table.assign(table)
        if not trainable:
            return frozen, frozen
        trained = TrainedVectors(trainable, size, scale, name="trained_vectors")(ids)
        return frozen, trained if frozen is None else frozen + trained

    def add_match_features(self, tokens: _Pair, frozen: Tensor) -> _Pair:
        def widen(values: Tensor, name: str) -> Tensor:
            return layers.Dense(tokens.context.shape[-1], use_bias=False, name=name)(values)

        keys, mask = self.input("word_keys", 2), self.masks.question
        in_context, in_question, matches = WordMatch(name="match")(*self.rows, keys, frozen)
        stops = ops.take(self.input("word_stops"), self.rows.context, axis=0)
        overlap = SentenceOverlap(name="overlap")(tokens.question, mask, matches, stops)
        in_context = ops.concatenate([in_context, overlap], axis=-1)
        context = tokens.context + widen(in_context, "context_features")
        question = tokens.question + widen(in_question, "question_features")
        return _Pair(context, question)

    def encoder(self, tokens: _Pair) -> _Pair:
        for number in range(self.config.encoder.layers):
            lstm = BiLSTM(self.config.hidden_size, name=f"encoder_{number}")
            tokens = _Pair(*map(self.dropout, map(lstm, tokens, self.masks)))
        return tokens

    def attention(self, encoded: _Pair) -> Tensor:
        config = self.config.attention
        encoded = _Pair(*map(self.norm("attention_norm"), encoded))
        flow = BiDAFAttention(config.init, name="attention")(*encoded, *self.masks)
        if not config.project:
            return flow
        flow = self.narrow(flow, "attention_projection")
        if config.question_summary:
            summary = AttentionPool(name="summary")(encoded.question, self.masks.question)
            flow += self.narrow(summary, "summary_projection")
        return self.dropout(ops.relu(flow))

    def modeling(self, flow: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the flow, which self-attention adds to, and the states of the last BiLSTM."""
        if self.config.modeling.self_attention:
            states = self.norm("self_attention_norm")(self.bilstm(flow, "self_attention_encoder"))
            attended = SelfAttention(name="self_attention")(states, self.masks.context)
            flow += self.dropout(ops.relu(self.narrow(attended, "self_attention_projection")))
        modeled = flow
        for number in range(self.config.modeling.layers):
            modeled = self.bilstm(modeled, f"modeling_{number}")
        return flow, modeled

    def output(self, flow: Tensor, modeled: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        kind = self.config.output.kind
        if kind == "chained":
            sources = [modeled, self.bilstm(flow + modeled, "end_modeling")]
        else:
            states = []
            if self.config.modeling.layers:
                states = [modeled, self.bilstm(modeled, "end_modeling")]
            if kind == "answer_pointer":
                everything = ops.concatenate([self.dropout(flow), *states], axis=-1)
                return AnswerPointer(name="pointer")(everything, question, *self.masks)
            flow = self.dropout(flow)
            sources = [ops.concatenate([flow, each], axis=-1) for each in states] or [flow, flow]
        return (
            LinearPointer(name="start")(sources[0], self.masks.context),
            LinearPointer(name="end")(sources[1], self.masks.context),
        )

    def input(self, name: str, *shape: int | None) -> Tensor:
        self.inputs[name] = keras.Input(shape, dtype="int32", name=name)
        return self.inputs[name]

    def bilstm(self, states: Tensor, name: str) -> Tensor:
        return self.dropout(BiLSTM(self.config.hidden_size, name=name)(states, self.masks.context))

    def narrow(self, states: Tensor, name: str) -> Tensor:
        return layers.Dense(2 * self.config.hidden_size, name=name)(states)

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        if not self.config.attention.layer_norm:
            return lambda states: states
        half = keras.initializers.Constant(0.5)  # Keeps the first dot products small.
        return layers.LayerNormalization(epsilon=1e-5, gamma_initializer=half, name=name)

    def dropout(self, states: Tensor) -> Tensor:
        if not self.config.dropout:
            return states
        self.dropouts += 1
        shape = (None, 1, None) if self.config.dropout_mask == "per_sequence" else None
        return Dropout(self.config.dropout, shape, name=f"dropout_{self.dropouts}")(states)
