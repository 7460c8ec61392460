"""Features that say where the context and the question share words."""

import keras
from keras import ops

from tfbidaf.layers.common import Shape, Tensor, masked_softmax


@keras.saving.register_keras_serializable(package="tfbidaf")
class WordMatch(keras.layers.Layer):
    """Gives each token its best match with the other side, in several senses of matching.

    There is one feature for the same word, one for each column of `keys` and, with `vectors`,
    one for the largest positive cosine.

    Call arguments:
        context: Rows of the word table, `[B, N]`, with 0 as padding.
        question: The same, `[B, M]`.
        keys: Integers, `[U, K]`, equal for words that match.
        vectors: Floats, `[U, dim]`, or `None`.

    Returns:
        The context's features `[B, N, F]`, the question's `[B, M, F]`, and `[B, N, M]` with 1
        where two tokens agree in the last key.
    """

    def call(
        self, context: Tensor, question: Tensor, keys: Tensor, vectors: Tensor = None
    ) -> tuple[Tensor, ...]:
        real = ops.logical_and(ops.expand_dims(context > 0, 2), ops.expand_dims(question > 0, 1))
        real = ops.cast(real, self.compute_dtype)  # [B, N, M]
        pairs = [(context, question)] + [
            (ops.take(key, context), ops.take(key, question)) for key in ops.unstack(keys, axis=1)
        ]
        matches = [
            ops.cast(ops.equal(ops.expand_dims(c, 2), ops.expand_dims(q, 1)), real.dtype) * real
            for c, q in pairs
        ]
        loosest = matches[-1]
        if vectors is not None:
            unit = vectors * ops.rsqrt(ops.sum(vectors * vectors, axis=1, keepdims=True) + 1e-4)
            columns = ops.swapaxes(ops.take(unit, question, axis=0), 1, 2)
            matches.append(ops.relu(ops.matmul(ops.take(unit, context, axis=0), columns)) * real)
        in_context, in_question = (
            ops.stack([ops.max(match, axis=axis) for match in matches], axis=-1) for axis in (2, 1)
        )
        return in_context, in_question, loosest

    def compute_output_spec(
        self, context: Tensor, question: Tensor, keys: Tensor, vectors: Tensor = None
    ) -> Tensor:
        features = 1 + keys.shape[1] + (vectors is not None)
        shapes = [(*context.shape, features), (*question.shape, features)]
        shapes.append((*context.shape, None))
        return tuple(keras.KerasTensor(shape, self.compute_dtype) for shape in shapes)


@keras.saving.register_keras_serializable(package="tfbidaf")
class SentenceOverlap(keras.layers.Layer):
    """Tells each context token how much of the question its sentence holds.

    Question words count by a learned weight, `softmax_j(w . q_j)`. The three features are the
    sentence's weighted share of them, how far that is below the best sentence's, and one over the
    number of times that the token's match occurs in the passage.

    Call arguments:
        question: Floats, `[B, M, dim]`.
        question_mask: Booleans, `[B, M]`.
        matches: Zeros and ones, `[B, N, M]`, with zeros at padding.
        stops: Integers, `[B, N]`, 1 at tokens that end a sentence.
    """

    def build(self, question_shape: Shape) -> None:
        self.kernel = self.add_weight(name="kernel", shape=(question_shape[-1], 1))

    def call(
        self, question: Tensor, question_mask: Tensor, matches: Tensor, stops: Tensor
    ) -> Tensor:
        weights = masked_softmax(ops.squeeze(ops.matmul(question, self.kernel), -1), question_mask)
        sentence = ops.cumsum(stops, axis=1) - stops
        together = ops.equal(ops.expand_dims(sentence, 2), ops.expand_dims(sentence, 1))
        found = ops.minimum(ops.matmul(ops.cast(together, matches.dtype), matches), 1)  # [B, N, M]
        share = ops.sum(found * ops.expand_dims(weights, 1), axis=2)  # [B, N]
        behind = share - ops.max(share, axis=1, keepdims=True)
        rarity = ops.max(matches / ops.maximum(ops.sum(matches, axis=1, keepdims=True), 1), axis=2)
        return ops.stack([2 * share, 2 * behind, rarity], axis=-1)

    def compute_output_spec(
        self, question: Tensor, question_mask: Tensor, matches: Tensor, stops: Tensor
    ) -> Tensor:
        return keras.KerasTensor((*matches.shape[:2], 3), self.compute_dtype)


@keras.saving.register_keras_serializable(package="tfbidaf")
class AlignedQuestion(keras.layers.Layer):
    """Gives each context word the question's words that are like it (DrQA, Chen et al. 2017).

    `out_i = sum_j softmax_j(relu(e_i W) . relu(e_j W)) e_j`.

    Call arguments:
        context: Word vectors, `[B, N, dim]`. The output has the same shape.
        question: Word vectors, `[B, M, dim]`.
        question_mask: Booleans, `[B, M]`.
    """

    def build(self, context_shape: Shape) -> None:
        self.kernel = self.add_weight(name="kernel", shape=(context_shape[-1],) * 2)

    def call(self, context: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        rows, columns = (ops.relu(ops.matmul(side, self.kernel)) for side in (context, question))
        similarity = ops.matmul(rows, ops.swapaxes(columns, 1, 2))
        return ops.matmul(masked_softmax(similarity, ops.expand_dims(question_mask, 1)), question)

    def compute_output_shape(self, context_shape: Shape) -> Shape:
        return context_shape
