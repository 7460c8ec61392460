"""Keeps the workers of one run in step. For a single process, it does nothing."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import safetensors.numpy
import tensorflow as tf

from tfbidaf.config.comparison import differences, identity
from tfbidaf.config.schema import Config
from tfbidaf.errors import TfbidafError
from tfbidaf.storage.run_folder import Arrays
from tfbidaf.training.distributed.cluster import Place
from tfbidaf.vectors.vocabulary import Vocabulary


class Workers:
    """Every worker must make the same calls in the same order. They need share no disk."""

    def __init__(self, strategy: tf.distribute.Strategy, place: Place) -> None:
        self.strategy = strategy
        self.count = place.workers
        self.alone = place.workers == 1
        self.is_chief = place.rank == 0

    def anyone(self, says: bool) -> bool:
        return says if self.alone else bool(self._sum(np.array([says], np.int64))[0])

    def share(self, read: Callable[[], tuple[Arrays, Any]]) -> tuple[Arrays, Any]:
        """Gives every worker what `read` returns on the chief: arrays, and a value for JSON."""
        if self.alone:
            return read()
        content = b""
        if self.is_chief:
            arrays, value = read()
            note = np.frombuffer(json.dumps(value).encode(), np.uint8)
            content = safetensors.numpy.save({**arrays, "note": note})
        size = int(self._sum(np.array([len(content)], np.int64))[0])
        words = np.frombuffer(content.ljust(size + -size % 8, b"\0"), np.int64)
        arrays = safetensors.numpy.load(self._sum(words).tobytes()[:size])
        return arrays, json.loads(arrays.pop("note").tobytes())

    def require_same(self, config: Config, digest: str, vocabulary: Vocabulary) -> None:
        if self.alone:
            return
        mine = identity(config) | {"training.precision": config.training.precision}
        del mine["vectors.source"]  # They are compared by content.
        mine["the data"] = digest
        encoder = vocabulary.encoder
        vectors = encoder.transformer.weights["words"] if encoder else vocabulary.vectors
        table = b"" if vectors is None else vectors.astype("f2").tobytes()
        mine["the vectors"] = hashlib.sha256(table).hexdigest()
        chiefs = self.share(lambda: ({}, mine))[1]
        keys = list(differences(chiefs, mine))
        if self.anyone(bool(keys)):
            where = f"This worker differs from the chief in {', '.join(keys)}"
            raise TfbidafError(
                f"{where if keys else 'Another worker has other data or settings'}. "
                "Give all workers the same."
            )

    def _sum(self, values: np.ndarray) -> np.ndarray:
        """Sums over the workers, each of which speaks through its first replica.

        `values` must be int64. TensorFlow refuses to all-reduce int32 on a GPU, and adding zero to
        a float does not keep every pattern of bits.
        """
        local = len(self.strategy.extended.worker_devices)
        spread = self.strategy.experimental_distribute_values_from_function(
            lambda replica: tf.constant(values * (replica.replica_id_in_sync_group % local == 0))
        )
        return self.strategy.reduce("SUM", spread, axis=None).numpy()
