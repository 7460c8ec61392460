"""A cross-encoder, which reads a question with a passage and says how well the two fit."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tfbidaf.answering.batching import Batching, in_batches
from tfbidaf.config.schema import ContextualConfig
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name
from tfbidaf.text.pieces import PieceCutter
from tfbidaf.text.spelling import lower_case_words
from tfbidaf.vectors import transformer
from tfbidaf.vectors.contextual import ENCODER_FILES, read_encoder

MODEL, REVISION = "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
_HEAD = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")
_QUESTION_PIECES, _PASSAGE_PIECES = 64, 320
_SINGLY = Batching("passages", items=1, size=0)
# From a logit to the log-odds that the passage holds the answer. docs/asking.md has the method.
_SLOPE, _INTERCEPT = 0.34, -0.4


class Ranker:
    """`folder` is a local copy of `MODEL`, in place of the download."""

    def __init__(self, folder: Name | None = None) -> None:
        from tfbidaf.answering.onnx_encoder import OnnxEncoder  # Its import starts ONNX Runtime.

        found = read_encoder(os.fspath(folder or download()), ContextualConfig())
        head = found.transformer.head
        if not head.keys() >= set(_HEAD) or head[_HEAD[-1]].shape != (1,):
            raise TfbidafError(
                f"{folder} is not a cross-encoder. `ranker` takes a copy of {MODEL}."
            )
        self._head = [head[name] for name in _HEAD]
        self._cutter = PieceCutter(found.pieces)
        self._encoder = OnnxEncoder(found.transformer)

    def __call__(self, question: str, passages: Sequence[str]) -> list[float]:
        """Returns each passage's chance of holding the answer, whatever the others are."""
        odds = _SLOPE * np.array(self.logits(question, passages)) + _INTERCEPT
        return (1 / (1 + np.exp(-odds))).tolist()

    def logits(self, question: str, passages: Sequence[str]) -> list[float]:
        opening, closing = self._cutter.markers
        asked = [opening, *self._pieces(question)[:_QUESTION_PIECES], closing]
        rows = [[*asked, *self._pieces(text)[:_PASSAGE_PIECES], closing] for text in passages]

        def run(batch: list[list[int]]) -> list[float]:
            return [self._logit(row, len(asked)) for row in batch]

        # The longest go first, so that the cores finish together.
        return in_batches(run, rows, [-len(row) for row in rows], _SINGLY)

    def knows(self, word: str) -> bool:
        """Whether `word`, in lower case, is a common English word or name."""
        return word in lower_case_words() or self._cutter.knows(word)

    def _pieces(self, text: str) -> list[int]:
        return [piece for word in text.split() for piece in self._cutter.cut(word)]

    def _logit(self, row: list[int], question_pieces: int) -> float:
        segments = (np.arange(len(row)) >= question_pieces).astype(np.int32)
        first = self._encoder(np.array(row, np.int32), segments)[0]
        pool, pool_bias, classify, bias = self._head
        # Not `@`, which would wake the threads of NumPy's BLAS.
        pooled = np.tanh(np.einsum("oi,i->o", pool, first) + pool_bias)
        return float(np.einsum("i,i->", classify[0], pooled) + bias[0])


def download() -> Path:
    try:
        return transformer.locate(MODEL, ENCODER_FILES, REVISION)
    except TfbidafError as error:
        raise TfbidafError(str(error).replace("`vectors`", "`ranker`")) from None
