"""Builds the model's input arrays.

A batch holds a table of its distinct words, so that each is embedded once, and the `context` and
`question` as rows of indices into that table. Row 0 of the table is padding. For an encoder, it
also holds the rows of `pieces.join_pieces`.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from tfbidaf.config.schema import CharactersConfig
from tfbidaf.text.patterns import SENTENCE_ENDS
from tfbidaf.text.pieces import PieceCutter, join_pieces
from tfbidaf.text.slips import UNRANKED
from tfbidaf.text.spelling import bare, plain
from tfbidaf.vectors.vocabulary import UNKNOWN, Pieces

Arrays = dict[str, np.ndarray]

STEM_LETTERS = 5
_STOPS = frozenset(SENTENCE_ENDS)


class WordDescriber:
    """Gives each word what the model needs to know about it."""

    def __init__(
        self,
        vocabulary: Sequence[str],
        characters: CharactersConfig | None,
        pieces: Pieces | None = None,
    ) -> None:
        self.characters = characters
        self.cutter = PieceCutter(pieces) if pieces else None
        self._ids = word_ids(vocabulary)

    def word_id(self, word: str) -> int:
        find = self._ids.get
        return find(word) or find(word.lower()) or find(bare(word), UNKNOWN)

    def knows(self, word: str) -> bool:
        return self.cutter.knows(word) if self.cutter else self.word_id(word) != UNKNOWN

    def rank(self, word: str) -> int:
        """The id of the whole word, which is lower for a commoner one, or else `UNRANKED`."""
        return (self.cutter.ids if self.cutter else self._ids).get(word, UNRANKED)

    def table(self, words: Sequence[str]) -> Arrays:
        """Word i has row i + 1. `word_keys` are equal for words that match, whole or by stem."""
        typed = list(map(bare, words))
        stems = [word[:STEM_LETTERS] for word in typed]
        keys = [[0, *number({}, forms)] for forms in (typed, stems)]
        table = {
            "word_ids": np.array([0, *map(self.word_id, words)], np.int32),
            "word_keys": np.array(keys, np.int32).T.copy(),
            "word_stops": np.array([0, *map(_STOPS.__contains__, words)], np.int32),
        }
        if self.characters:
            spelled = map(str.lower, words) if self.characters.lowercase else words
            table["word_characters"] = _characters(["", *spelled], self.characters.per_word)
        if self.cutter:
            table |= {"pieces": self.cutter.table(words), "markers": self.cutter.markers}
        return table

    def batch(self, contexts: Sequence[list[str]], questions: Sequence[list[str]]) -> Arrays:
        rows: dict[str, int] = {}
        context, question = (
            _padded([number(rows, words) for words in side]) for side in (contexts, questions)
        )
        table = self.table(list(rows))
        if self.cutter:
            table |= join_pieces(table.pop("pieces"), table.pop("markers"), context, question)
        return {"context": context, "question": question, **table}


def word_ids(vocabulary: Sequence[str]) -> dict[str, int]:
    """A word of the vocabulary is also found by its plain spelling, which is how tokens come."""
    ids = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    return {plain(word): at for word, at in ids.items() if not word.isascii()} | ids


def stem(word: str) -> str:
    return bare(word)[:STEM_LETTERS]


def number(numbers: dict[str, int], words: Iterable[str]) -> list[int]:
    """Returns the number of each word. One that is not yet in `numbers` gets the next, from 1."""
    return [numbers.setdefault(word, len(numbers) + 1) for word in words]


def _characters(words: Sequence[str], width: int) -> np.ndarray:
    """ASCII keeps its codes. Other scripts share 128 ids, enough to tell an alphabet apart."""
    points = np.array(words, f"U{width}").view(np.int32).reshape(-1, width)
    return np.where(points < 128, points, 128 + points % 128)


def _padded(rows: list[list[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([row + [0] * (width - len(row)) for row in rows], np.int32)
