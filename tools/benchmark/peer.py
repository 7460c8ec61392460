"""A transformer reader under ONNX Runtime, as one would deploy it: no PyTorch, and no tfbidaf."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

GRAPH, TOKENIZER = "int8.onnx", "tokenizer.json"
INPUTS = ("input_ids", "attention_mask")

_WINDOW, _OVERLAP, _LONGEST_ANSWER = 384, 128, 30  # In pieces: the usual sizes for SQuAD.
_ROWS, _MOST_PADDING = 8, 4


class Peer:
    """Always answers. With `threads` at 0 it uses every core."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        import onnxruntime
        import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP, strategy="only_second")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )

    def one(self, question: str, context: str) -> str:
        return self.many([question], [context])[0]

    def many(self, questions: Sequence[str], contexts: Sequence[str]) -> list[str]:
        return [text for _, text in self.scored(questions, contexts)]

    def scored(self, questions: Sequence[str], contexts: Sequence[str]) -> list[tuple[float, str]]:
        """Returns each pair's best span, after the sum of its start and end logits."""
        windows = []
        for number, pair in enumerate(zip(questions, contexts, strict=True)):
            first = self._tokenizer.encode(*pair)
            windows += [(number, window) for window in (first, *first.overflowing)]
        best = [(-np.inf, "")] * len(questions)
        for places in like_lengths([len(window) for _, window in windows]):
            numbers, batch = zip(*(windows[place] for place in places), strict=True)
            for number, window, *logits in zip(numbers, batch, *self._logits(batch), strict=True):
                inside = [place for place, part in enumerate(window.sequence_ids) if part == 1]
                if inside:
                    start, end = (row[inside] for row in logits)
                    score, head, tail = best_span(start, end, _LONGEST_ANSWER)
                    offsets = window.offsets
                    text = contexts[number][offsets[inside[head]][0] : offsets[inside[tail]][1]]
                    best[number] = max(best[number], (score, text))
        return best

    def _logits(self, windows: Sequence[Any]) -> list[np.ndarray]:
        ids, mask = np.zeros((2, len(windows), max(map(len, windows))), np.int64)
        for row, window in enumerate(windows):
            ids[row, : len(window)], mask[row, : len(window)] = window.ids, 1
        return self._session.run(None, dict(zip(INPUTS, (ids, mask), strict=True)))


def like_lengths(lengths: Sequence[int]) -> list[list[int]]:
    """Groups indices into batches with little padding, which soon costs more than a batch saves."""
    batches: list[list[int]] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        last = batches[-1] if batches else []
        if 0 < len(last) < _ROWS and lengths[at] - lengths[last[0]] <= _MOST_PADDING:
            last.append(at)
        else:
            batches.append([at])
    return batches


def best_span(start: np.ndarray, end: np.ndarray, longest: int) -> tuple[float, int, int]:
    """Returns the highest sum of a start and an end logit, with its first and last piece."""
    padded = np.concatenate([end, np.full(longest - 1, -np.inf, end.dtype)])
    scores = start[:, None] + np.lib.stride_tricks.sliding_window_view(padded, longest)
    first, length = divmod(int(scores.argmax()), longest)
    return float(scores[first, length]), first, first + length
