"""The prediction graph, from raw text to spans. The reader runs it and the export saves it."""

from collections.abc import Sequence

import tensorflow as tf

from tfbidaf.answering.distributions import Distribution, average, normalise
from tfbidaf.answering.reading import Member, Tensors, collect, read
from tfbidaf.answering.spans import best_spans, independent_span
from tfbidaf.text.tokenizer import tokenize

NO_PASSAGE = -1
_COLUMNS = {
    "passage": tf.int32,
    "start": tf.int32,
    "end": tf.int32,
    "score": tf.float32,
    "no_answer": tf.float32,
    "nll": tf.float32,
}


class PredictionGraph:
    """Answers with one model, or with the average of several.

    The passages of a question are decoded as a whole, so scores are comparable and no span is
    found twice.
    """

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.abstains = any(member.abstains for member in members)
        texts = tf.TensorSpec([None], tf.string)
        owners, k = tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)
        threshold, golds = tf.TensorSpec([], tf.float32), tf.TensorSpec([None, 2], tf.int32)
        self.search = tf.function(
            self._search, input_signature=[texts, texts, owners, k, threshold], autograph=False
        )
        self.judge = tf.function(
            self._judge, input_signature=[texts, texts, golds], autograph=False
        )

    def _search(
        self,
        questions: tf.Tensor,
        passages: tf.Tensor,
        owners: tf.Tensor,
        k: tf.Tensor,
        threshold: tf.Tensor,
    ) -> Tensors:
        """Returns `passage`, `start`, `end` and `score`, each `[questions, k]`, best first.

        `owners` gives each passage's question, in rising order. Where there are fewer than `k`
        spans, the rest have `NO_PASSAGE` and zeros. Where the no-answer probability is above
        `threshold`, the first place holds it, with `NO_PASSAGE`, and the spans move down.
        """
        found = self._decode(questions, passages, owners, k)
        if (no_answer := found.pop("no_answer", None)) is None:
            return found
        zeros = tf.zeros_like(no_answer, tf.int32)
        first = {"passage": zeros + NO_PASSAGE, "start": zeros, "end": zeros, "score": no_answer}
        return {
            name: tf.where(no_answer > threshold, tf.concat([first[name], kept[:, :-1]], 1), kept)
            for name, kept in found.items()
        }

    def _judge(self, questions: tf.Tensor, passages: tf.Tensor, golds: tf.Tensor) -> Tensors:
        """Returns each pair's best span, `no_answer` if the models can abstain, and `nll`.

        `golds` are character spans, with 0, 0 for no answer. `nll` is infinite where the models
        give the gold no probability.
        """
        return self._decode(questions, passages, tf.range(tf.size(passages)), tf.constant(1), golds)

    def _decode(
        self,
        questions: tf.Tensor,
        passages: tf.Tensor,
        owners: tf.Tensor,
        k: tf.Tensor,
        golds: tf.Tensor | None = None,
    ) -> Tensors:
        count = tf.size(questions)
        tokens = tokenize(tf.concat([questions, passages], axis=0))
        readings = [read(member, tokens, count, owners) for member in self.members]
        places = readings[0].places  # Whatever their windows, all read each token once.
        passage_of = tf.searchsorted(tokens.splits, places, side="right") - 1 - count
        bounds = tf.searchsorted(tf.gather(owners, passage_of), tf.range(count + 1))
        singles = ["no_answer"] * self.abstains + ["nll"] * (golds is not None)
        widths = dict.fromkeys(["passage", "start", "end", "score"], k) | dict.fromkeys(singles, 1)

        def decode(question: tf.Tensor) -> list[tf.Tensor]:
            own = tf.range(tf.gather(bounds, question), tf.gather(bounds, question + 1))
            passage, place = tf.gather(passage_of, own), tf.gather(places, own)
            starts, ends = tf.gather(tokens.starts, place), tf.gather(tokens.ends, place)
            belief = average([normalise(reading, own) for reading in readings])
            first, last, score = self._spans(belief, passage, k)
            missing = [[0, k - tf.size(score)]]
            columns = [
                tf.pad(tf.gather(passage, first), missing, constant_values=NO_PASSAGE),
                tf.pad(tf.gather(starts, first), missing),
                tf.pad(tf.gather(ends, last), missing),
                tf.pad(score * belief.answerable(), missing),
            ]
            if self.abstains:
                columns.append([belief.no_answer(tf.reduce_max(score))])
            if golds is not None:
                columns.append([_nll(belief, starts, ends, tf.gather(golds, question))])
            return columns

        columns = collect(decode, count, 1, [_COLUMNS[name] for name in widths])
        return {
            name: tf.reshape(column, [count, width])
            for (name, width), column in zip(widths.items(), columns, strict=True)
        }

    def _spans(
        self, belief: Distribution, passages: tf.Tensor, k: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        """Models that disagree on how to decode get the usual search, up to the longest limit."""
        start, end = tf.unstack(belief.tokens, 2)
        ways = {member.text.decoding for member in self.members}
        if ways == {"independent"}:
            return independent_span(start, end, passages)
        longest = max(member.text.answer_tokens for member in self.members)
        return best_spans(start, end, passages, longest, k, length_prior=ways == {"length_prior"})


def _nll(belief: Distribution, starts: tf.Tensor, ends: tf.Tensor, gold: tf.Tensor) -> tf.Tensor:
    """The gold's first and last tokens are those that overlap it, as in training."""
    overlaps = tf.cast((ends > gold[0]) & (starts < gold[1]), tf.int32)
    counts = tf.stack([tf.cumsum(overlaps), tf.cumsum(overlaps, reverse=True)])
    edges = tf.equal(counts * overlaps, 1)
    chosen = tf.reduce_max(tf.where(edges, belief.tokens, -float("inf")), axis=1)
    if belief.none is not None:
        chosen = tf.where(gold[1] != 0, chosen, belief.none)
    return -tf.reduce_sum(chosen)
