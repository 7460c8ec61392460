"""The prediction graph, from raw text to spans. The reader runs it and the export saves it."""

from collections.abc import Callable

import tensorflow as tf

from tfbidaf.answering.spans import best_spans
from tfbidaf.config.schema import TextConfig
from tfbidaf.text import windows
from tfbidaf.text.inputs import WordDescriber, model_inputs, padded_rows
from tfbidaf.text.tokenizer import Tokens, tokenize

Arrays = dict[str, tf.Tensor]
Network = Callable[[Arrays], Arrays]  # From the model's inputs to `start` and `end` logits.

NO_PASSAGE = -1
_WINDOWS_AT_ONCE = 32


class PredictionGraph:
    """Reads passages of any length, a few windows at a time.

    Each token takes its logits from the one window that owns it. The passages of a question are
    then decoded as a whole, so scores are comparable and no span is found twice.
    """

    def __init__(self, network: Network, describer: WordDescriber, config: TextConfig) -> None:
        self.network = network
        self.describer = describer
        self.config = config
        texts, integers = tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)
        signature = [texts, texts, integers, tf.TensorSpec([], tf.int32)]
        self.search = tf.function(self._search, input_signature=signature, autograph=False)

    def _search(
        self, questions: tf.Tensor, passages: tf.Tensor, owners: tf.Tensor, k: tf.Tensor
    ) -> Arrays:
        """Returns `passage`, `start`, `end` and `score`, each `[questions, k]`, best first.

        `owners` gives each passage's question, in rising order. Where there are fewer than `k`
        spans, the rest have `NO_PASSAGE` and zeros.
        """
        count = tf.size(questions)
        tokens = tokenize(tf.concat([questions, passages], axis=0))
        places, start_logits, end_logits = self._read(tokens, count, owners)
        passage_of = tf.searchsorted(tokens.splits, places, side="right") - 1 - count
        bounds = tf.searchsorted(tf.gather(owners, passage_of), tf.range(count + 1))

        def decode(question: tf.Tensor) -> list[tf.Tensor]:
            own = tf.range(tf.gather(bounds, question), tf.gather(bounds, question + 1))
            starts, ends, passage, place = (
                tf.gather(values, own) for values in (start_logits, end_logits, passage_of, places)
            )
            first, last, score = best_spans(starts, ends, passage, self.config.answer_tokens, k)
            missing = [[0, k - tf.size(score)]]
            return [
                tf.pad(tf.gather(passage, first), missing, constant_values=NO_PASSAGE),
                tf.pad(tf.gather(tokens.starts, tf.gather(place, first)), missing),
                tf.pad(tf.gather(tokens.ends, tf.gather(place, last)), missing),
                tf.pad(score, missing),
            ]

        columns = _collect(decode, count, 1, [tf.int32, tf.int32, tf.int32, tf.float32])
        names = ("passage", "start", "end", "score")
        return {n: tf.reshape(c, [count, k]) for n, c in zip(names, columns, strict=True)}

    def _read(self, tokens: Tokens, count: tf.Tensor, owners: tf.Tensor) -> list[tf.Tensor]:
        """Returns the place and the two logits of each passage token whose question has words."""
        words, indices = tf.unique(tokens.words)
        table, rows = self.describer(words), indices + 1
        lengths = tokens.splits[1:] - tokens.splits[:-1]
        asked = tf.cast(tf.gather(lengths, owners) > 0, tf.int32)
        cuts = windows.cut(lengths[count:] * asked, self.config)

        def read_some(first: tf.Tensor) -> list[tf.Tensor]:
            some = windows.Windows(*(column[first : first + _WINDOWS_AT_ONCE] for column in cuts))
            starts = tf.gather(tokens.splits, some.passage + count) + some.start
            questions = tf.gather(owners, some.passage)
            question_starts = tf.gather(tokens.splits, questions)
            question_lengths = tf.gather(lengths, questions)
            width = tf.reduce_max(some.length)
            context = padded_rows(rows, starts, some.length, width)
            question = padded_rows(
                rows, question_starts, question_lengths, tf.reduce_max(question_lengths)
            )
            logits = self.network(model_inputs(table, context, question))
            columns = tf.range(width)
            owned = tf.where(
                (columns >= tf.expand_dims(some.owned_from, 1))
                & (columns < tf.expand_dims(some.owned_to, 1))
            )
            places = tf.expand_dims(starts, 1) + columns
            return [tf.gather_nd(each, owned) for each in (places, logits["start"], logits["end"])]

        types = [tf.int32, tf.float32, tf.float32]
        return _collect(read_some, tf.size(cuts.start), _WINDOWS_AT_ONCE, types)


def _collect(
    body: Callable[[tf.Tensor], list[tf.Tensor]], end: tf.Tensor, step: int, types: list[tf.DType]
) -> list[tf.Tensor]:
    """Joins the vectors that `body` returns for each of `range(0, end, step)`, one at a time."""

    def extend(at: tf.Tensor, *joined: tf.Tensor) -> list[tf.Tensor]:
        return [at + step, *(tf.concat(pair, 0) for pair in zip(joined, body(at), strict=True))]

    return tf.while_loop(
        lambda at, *_: at < end,
        extend,
        [tf.constant(0), *(tf.zeros([0], dtype) for dtype in types)],
        shape_invariants=[tf.TensorShape([]), *[tf.TensorShape([None])] * len(types)],
        parallel_iterations=1,
    )[1:]
