"""Runs a BERT-style encoder in ONNX Runtime. `layers.contextual` has its equations."""

import numpy as np

from tfbidaf.answering.sessions import Sessions
from tfbidaf.vectors.transformer import Transformer

_MOST_THREADS = 4


class OnnxEncoder:
    """Reads each row on its own: no padding is computed, and int8 rounds it alike in any batch."""

    def __init__(self, transformer: Transformer, int8: bool = True) -> None:
        from tfbidaf.answering.encoder_graph import encoder_graph  # protobuf is slow to import.

        self.width = transformer.width
        self._tables = [transformer.weights[name] for name in ("words", "positions", "segments")]
        self._run = Sessions(encoder_graph(transformer, int8), {}, _MOST_THREADS)

    def __call__(self, pieces: np.ndarray, segments: np.ndarray) -> np.ndarray:
        """Takes one row without padding, and returns the last layer's states, `[L, width]`."""
        words, positions, kinds = self._tables
        places = np.arange(len(pieces)).clip(max=len(positions) - 1)
        summed = words[pieces] + positions[places] + kinds[segments]
        return self._run({"embedded": summed[None]})["states"][0]

    def rows(self, pieces: np.ndarray, segments: np.ndarray) -> np.ndarray:
        """Takes rows that end in zeros, and gives that padding states of zero."""
        states = np.zeros((*pieces.shape, self.width), np.float32)
        for at, length in enumerate(np.count_nonzero(pieces, axis=1)):
            states[at, :length] = self(pieces[at, :length], segments[at, :length])
        return states
