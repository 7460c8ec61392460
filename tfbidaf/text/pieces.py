"""Cuts words into an encoder's word pieces, and joins those of a question and a window."""

import functools
from collections.abc import Sequence

import numpy as np
import regex

from tfbidaf.text.spelling import bare
from tfbidaf.vectors.vocabulary import MARKERS, Pieces

MOST_PIECES = 12  # Of one word. The rest of it is not read.
MOST_LETTERS = 100  # A longer part is unknown.
CONTINUES = "##"
_PUNCTUATION = r"\p{P}$+<=>^`|~"
PART = f"[{_PUNCTUATION}]|[^{_PUNCTUATION}]+"

_PART = regex.compile(PART)


class PieceCutter:
    """Follows BERT: a word is split at its punctuation, and each part into its longest pieces."""

    def __init__(self, pieces: Pieces) -> None:
        self._is_cased = pieces.is_cased
        self.ids = {piece: at for at, piece in enumerate(pieces.names)}
        self._unknown, *markers = (self.ids[name] for name in MARKERS)
        self.markers = np.array(markers, np.int32)
        self.cut = functools.lru_cache(2**15)(self._cut)

    def knows(self, word: str) -> bool:
        return len(self.cut(word)) == 1 and self.cut(word)[0] != self._unknown

    def table(self, words: Sequence[str]) -> np.ndarray:
        """Word i has row i + 1, filled up with zeros."""
        rows = [(), *map(self.cut, words)]
        table = np.zeros((len(rows), max(map(len, rows))), np.int32)
        for row, pieces in zip(table, rows, strict=True):
            row[: len(pieces)] = pieces
        return table

    def _cut(self, word: str) -> tuple[int, ...]:
        parts = _PART.findall(word if self._is_cased else bare(word))
        found = [piece for part in parts for piece in self._longest_first(part)]
        return tuple(found[:MOST_PIECES]) or (self._unknown,)

    def _longest_first(self, part: str) -> list[int]:
        found, begin = [], 0
        while begin < len(part) <= MOST_LETTERS:
            prefix = CONTINUES if begin else ""
            ends = range(len(part), begin, -1)
            end = next((end for end in ends if prefix + part[begin:end] in self.ids), None)
            if end is None:
                return [self._unknown]
            found.append(self.ids[prefix + part[begin:end]])
            begin = end
        return found or [self._unknown]


def join_pieces(
    table: np.ndarray, markers: np.ndarray, context: np.ndarray, question: np.ndarray
) -> dict[str, np.ndarray]:
    """Returns rows of `[CLS] question [SEP] context [SEP]`, with the place of each word in them.

    `context` and `question` point into `table`. A word's place is that of its first piece.
    """
    opening, closing = (np.full((len(context), 1), marker) for marker in markers)
    asked, read = (table[side].reshape(len(side), -1) for side in (question, context))
    spread = np.concatenate([opening, asked, closing, read, closing], axis=1)
    lengths = (spread > 0).sum(axis=1, keepdims=True)
    columns = np.arange(lengths.max())
    pieces = np.zeros((len(context), len(columns)), np.int32)
    pieces[columns < lengths] = spread[spread > 0]
    counts = (table > 0).sum(axis=1)
    first = 2 + counts[question].sum(axis=1, keepdims=True)

    def places(side: np.ndarray, start: np.ndarray | int) -> np.ndarray:
        return (start + counts[side].cumsum(axis=1) - counts[side]) * (side > 0)

    joined = {
        "pieces": pieces,
        "segments": (columns >= first) & (pieces > 0),
        "context_places": places(context, first),
        "question_places": places(question, 1),
    }
    return {name: values.astype(np.int32) for name, values in joined.items()}
