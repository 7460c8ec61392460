"""A cross-encoder, which reads a question with a passage and says how well the two fit."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tfbidaf.answering.batching import Batching, in_batches
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name
from tfbidaf.text.spelling import lower_case_words
from tfbidaf.vectors import transformer

MODEL, REVISION = "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
_TOKENIZER = "tokenizer.json"
_FILES = (transformer.CONFIG, _TOKENIZER, transformer.WEIGHTS)
_HEAD = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")
_MOST_PIECES = 384
_SINGLY = Batching("passages", items=1, size=_MOST_PIECES)
# From a logit to the log-odds that the passage holds the answer. docs/asking.md has the method.
_SLOPE, _INTERCEPT = 0.34, -0.4


class Ranker:
    """`folder` is a local copy of `MODEL`, in place of the download."""

    def __init__(self, folder: Name | None = None) -> None:
        import tokenizers

        from tfbidaf.answering.onnx_encoder import OnnxEncoder

        place = download() if folder is None else transformer.locate(os.fspath(folder), _FILES)
        model = transformer.read_transformer(place)
        if not model.head.keys() >= set(_HEAD) or model.head[_HEAD[-1]].shape != (1,):
            raise TfbidafError(f"{place} is not a cross-encoder. `ranker` takes a copy of {MODEL}.")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(place / _TOKENIZER))
        except Exception as error:  # It raises nothing narrower.
            raise TfbidafError(f"Cannot read {place / _TOKENIZER}: {error}.") from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)
        self._tokenizer.encode_special_tokens = True  # A document's "[SEP]" is only text.
        self._head = [model.head[name] for name in _HEAD]
        self._encoder = OnnxEncoder(model)

    def __call__(self, question: str, passages: Sequence[str]) -> list[float]:
        """Returns each passage's chance of holding the answer, whatever the others are."""
        odds = _SLOPE * np.array(self.logits(question, passages)) + _INTERCEPT
        return (1 / (1 + np.exp(-odds))).tolist()

    def logits(self, question: str, passages: Sequence[str]) -> list[float]:
        def run(batch: list[str]) -> list[float]:
            return [self._logit(question, passage) for passage in batch]

        # The longest go first, so that the cores finish together.
        return in_batches(run, passages, [-len(passage) for passage in passages], _SINGLY)

    def knows(self, word: str) -> bool:
        """Whether `word`, in lower case, is a common English word or name."""
        return word in lower_case_words() or self._tokenizer.token_to_id(word) is not None

    def _logit(self, question: str, passage: str) -> float:
        pair = self._tokenizer.encode(question, passage)
        first = self._encoder(np.array(pair.ids, np.int32), np.array(pair.type_ids, np.int32))[0]
        pool, pool_bias, classify, bias = self._head
        # Not `@`, which would wake the threads of NumPy's BLAS.
        pooled = np.tanh(np.einsum("oi,i->o", pool, first) + pool_bias)
        return float(np.einsum("i,i->", classify[0], pooled) + bias[0])


def download() -> Path:
    try:
        return transformer.locate(MODEL, _FILES, REVISION)
    except TfbidafError as error:
        raise TfbidafError(str(error).replace("`vectors`", "`ranker`")) from None
