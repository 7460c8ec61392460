"""The words that a model knows."""

import dataclasses
from pathlib import Path

import numpy as np

from tfbidaf.vectors.transformer import Transformer

RESERVED = ["<padding>", "<unknown>"]  # No token can look like these.
UNKNOWN = 1
MARKERS = ("[UNK]", "[CLS]", "[SEP]")
CONTEXTUAL = "contextual"  # The layer that holds an encoder's adapters.


@dataclasses.dataclass(frozen=True)
class Pieces:
    """An encoder's word pieces by id. Id 0 is padding, and the `MARKERS` are among them."""

    names: list[str]

    @property
    def is_cased(self) -> bool:
        capitalised = sum(name[:1].isupper() for name in self.names)
        return capitalised > len(self.names) / 100


@dataclasses.dataclass(frozen=True)
class Encoder:
    """What gives words their contextual vectors, and the folder that it was read from."""

    folder: Path
    pieces: Pieces
    transformer: Transformer


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Words by id: the reserved ones, training words from the commonest down, then the rest.

    Attributes:
        vectors: A frozen row for each word, or `None` without such a table.
        trainable: How many of the first ids also have a trained row.
        encoder: With contextual vectors, it takes the place of that table.
    """

    words: list[str]
    vectors: np.ndarray | None
    trainable: int
    encoder: Encoder | None = None

    @property
    def pieces(self) -> Pieces | None:
        return self.encoder.pieces if self.encoder else None
