"""The batch that every side of the training comparison steps on, and the work that it takes."""

from typing import NamedTuple

import numpy as np

from tfbidaf.config.loading import load_config
from tfbidaf.config.schema import Config

ROWS, STEPS = 32, 3
WORDS, VECTOR_SIZE = 20_000, 100


class Batch(NamedTuple):
    """Word ids from 1 up, with 0 as padding, and the answers' first and last tokens."""

    context: np.ndarray
    question: np.ndarray
    first: np.ndarray
    last: np.ndarray


def make_batch() -> Batch:
    """Passages of 113 to 144 tokens and questions of 8 to 15, with Zipf's word frequencies."""
    generator = np.random.default_rng(0)

    def texts(lengths: np.ndarray) -> np.ndarray:
        ids = (WORDS ** generator.random((ROWS, lengths.max()))).astype(np.int32)
        return ids * (np.arange(lengths.max()) < lengths[:, None])

    first, rows = generator.integers(100, size=ROWS), np.arange(ROWS)
    return Batch(texts(144 - rows), texts(8 + rows % 8), first, first + 2)


def report_config(hidden_size: int, precision: str = "float32") -> Config:
    """Blundell & Li's model and optimiser."""
    changes = {"training.batch_size": ROWS, "training.precision": precision}
    return load_config("best.yaml", {"model.hidden_size": hidden_size, **changes})


def useful_flops(h: int) -> int:
    """Operations in the LSTM and highway products of `STEPS` steps, on real tokens only."""
    batch, width = make_batch(), VECTOR_SIZE + 100

    def bilstm(inputs: int) -> int:
        return 2 * 4 * h * (inputs + h)

    encoding = 2 * width * width + bilstm(width)
    modeling = bilstm(8 * h) + 2 * bilstm(2 * h)
    context, question = (np.count_nonzero(ids) for ids in batch[:2])
    # A product is two operations for each weight, and its gradient is two more products.
    return int(STEPS * 2 * 3 * ((context + question) * encoding + context * modeling))
