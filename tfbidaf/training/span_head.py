"""Runs an extractive reader in transformers' format, in int8, and maps its pieces to our tokens."""

from pathlib import Path

import numpy as np
import tokenizers

from tfbidaf.answering.distributions import Distribution, log_softmax, log_sum, normalise
from tfbidaf.answering.onnx_encoder import OnnxEncoder
from tfbidaf.errors import TfbidafError
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.vectors.transformer import read_transformer

_WINDOW, _OVERLAP, _QUESTION = 384, 128, 64  # In pieces, as such readers are trained.
_UNREAD = -1e4  # The logit of a token that no piece starts or ends in.
_UNANSWERABLE = ("Which ship sank the moon?", "Mira keeps bees in her garden.")


class SpanHead:
    """Nothing in a checkpoint says whether it has learnt to abstain, so one question tests that."""

    def __init__(self, folder: Path) -> None:
        model = read_transformer(folder)
        if "qa_outputs.weight" not in model.head:
            raise TfbidafError(
                f"{folder} has no qa_outputs, so it cannot point at an answer. As the teacher, "
                "name a model that was trained for extractive question answering."
            )
        self._kernel, self._bias = model.head["qa_outputs.weight"].T, model.head["qa_outputs.bias"]
        self._encoder = OnnxEncoder(model)
        self._window = min(_WINDOW, len(model.weights["positions"]))
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.abstains = bool(normalise(self._logits(*_UNANSWERABLE)).answerable() < 0.5)

    def __call__(self, question: str, context: str) -> Distribution:
        logits = self._logits(question, context)
        return normalise(logits if self.abstains else logits[:2])

    def _logits(self, question: str, context: str) -> np.ndarray:
        """Returns what `token_logits` does. A token takes the window that gives it most."""
        tokens = tokenize(context)
        best = np.full((4, len(tokens.words)), _UNREAD, np.float32)
        for row in self._rows(question, context):
            states = self._encoder(np.array(row.ids), np.array(row.type_ids))
            logits = (states @ self._kernel + self._bias).T
            own = np.flatnonzero([side == 1 for side in row.sequence_ids])
            if not own.size:
                continue
            begins, ends = np.array(row.offsets)[own].T
            places = tokens.ends.searchsorted(begins, "right"), tokens.ends.searchsorted(ends)
            odds = logits[:, 0] - log_sum(logits[:, own])
            for side, place in enumerate(places):
                summed = np.full(best.shape[1], _UNREAD, np.float32)
                np.logaddexp.at(summed, place.clip(max=len(summed) - 1), logits[side, own])
                better = summed > best[side]
                best[side, better], best[2 + side, better] = summed[better], odds[side]
        best[:2] = log_softmax(best[:2])
        return best

    def _rows(self, question: str, context: str) -> list[tokenizers.Encoding]:
        asked, passage = (
            self._tokenizer.encode(text, add_special_tokens=False) for text in (question, context)
        )
        asked.truncate(min(_QUESTION, self._window // 4))
        room = self._window - len(asked) - self._tokenizer.num_special_tokens_to_add(True)
        passage.truncate(room, min(_OVERLAP, room // 2))
        joined = self._tokenizer.post_process(asked, passage)
        # Those that pair the cut-off rest of the question with the passage are of no use.
        same = (
            row for row in joined.overflowing if row.ids[: len(asked)] == joined.ids[: len(asked)]
        )
        return [joined, *same]
