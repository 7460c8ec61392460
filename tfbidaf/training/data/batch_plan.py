"""Decides which rows make up each step's batch. The seed and the epoch alone fix the plan."""

import math
from typing import NamedTuple

import numpy as np

from tfbidaf.config.schema import Config
from tfbidaf.training.data import rival_windows
from tfbidaf.training.data.augmentation import Augmenter
from tfbidaf.training.data.corpus import FILLER, RIVAL, ROW, Corpus

_FILLER = np.array((0, 1, 0, 1, FILLER, FILLER, FILLER), ROW)
_MARKERS = 3  # [CLS], and [SEP] twice.
_BUCKET_STEP = 8
_OUTSIZE_STEP = 64  # For a row that is longer than any in the epoch that chose the buckets.


class Compiling(NamedTuple):
    """Each bucket stays in memory, and is compiled again when a run resumes."""

    most_buckets: int
    tokens_per_bucket: int  # XLA compiles one in about the time that these take.


_WORDS, _PIECES = Compiling(7, 500_000), Compiling(12, 50_000)


class BatchPlan:
    """Shuffles rows into batches of like length.

    Rows are dealt in units that stay together in one shard. A unit is one row or, where rivals
    are in use, two: a question's own window and a rival, or two unrelated questions.

    A row's length is that of its window or, given the `pieces` of each word, that of all that an
    encoder reads.
    """

    def __init__(self, corpus: Corpus, settings: Config, pieces: np.ndarray | None = None) -> None:
        config = settings.training
        self.corpus = corpus
        self.seed = settings.seed
        self.augmenter = Augmenter(corpus, settings.augmentation, settings.text.context_tokens)
        self._pieces_before = (
            None if pieces is None else np.cumsum(np.r_[0, (pieces > 0).sum(axis=1)[corpus.tokens]])
        )
        self.unit = 2 if config.rival_share else 1
        self.units_per_step = config.batch_size // self.unit
        self.rivals = (
            rival_windows.find_rivals(corpus) if config.rival_share else np.zeros((0, 1), int)
        )
        self.eligible = np.flatnonzero(self.rivals[:, 0] != rival_windows.NONE)
        self.paired = round(config.rival_share * len(self.eligible))
        self.steps_per_epoch = math.ceil((len(corpus.rows) + self.paired) / config.batch_size)
        self.steps = config.steps or math.ceil((config.epochs or 1) * self.steps_per_epoch)
        lengths = self.lengths(self._units(np.random.default_rng(self.seed))).max(axis=1)
        self.buckets = choose_buckets(
            lengths,
            longest=max(lengths.max(), corpus.windows[:, 1].max()),
            repeats=self.unit * self.steps / self.steps_per_epoch,
            compiling=_WORDS if pieces is None else _PIECES,
        )

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        if (before := self._pieces_before) is None:
            return rows["context_length"]
        context, question = (
            before[rows[side] + rows[f"{side}_length"]] - before[rows[side]]
            for side in ("context", "question")
        )
        return context + question + _MARKERS

    def widths(self, steps: np.ndarray) -> np.ndarray:
        """Returns the length to which each step of an `epoch` is padded."""
        longest = self.lengths(steps).max(axis=(1, 2))
        fitting = self.buckets[self.buckets.searchsorted(longest).clip(max=len(self.buckets) - 1)]
        return np.where(longest <= fitting, fitting, longest + -longest % _OUTSIZE_STEP)

    def epoch(self, number: int, shards: int) -> np.ndarray:
        """Returns `ROW`s, `[steps, shards, rows]`. A step's rows do not depend on `shards`."""
        generator = np.random.default_rng([self.seed, number])
        units = self._units(generator)
        buckets = self.buckets.searchsorted(self.lengths(units).max(axis=1))
        units = units[np.argsort(buckets, kind="stable")]
        steps = _fill(units, self.steps_per_epoch * self.units_per_step, axis=0)
        steps = steps.reshape(self.steps_per_epoch, -1)[generator.permutation(self.steps_per_epoch)]
        rows = self.rows_per_shard(shards)
        return _fill(steps, shards * rows, axis=1).reshape(-1, shards, rows)

    def rows_per_shard(self, shards: int) -> int:
        return math.ceil(self.units_per_step / shards) * self.unit

    def _units(self, generator: np.random.Generator) -> np.ndarray:
        [draw] = generator.spawn(1)  # So that augmenting changes no other draw.
        lots = draw.random(len(self.corpus.rows))
        rows = self.augmenter.passages(self.augmenter.questions(draw), lots, draw)
        if self.unit == 1:
            return rows[generator.permutation(len(rows)), None]
        chosen = generator.choice(self.eligible, self.paired, replace=False)
        choices = generator.integers((self.rivals[chosen] != rival_windows.NONE).sum(axis=1))
        against = rows[chosen]
        windows = self.corpus.windows[self.rivals[chosen, choices]]
        against["context"], against["context_length"] = windows.T
        against["first"] = against["last"] = RIVAL
        against = self.augmenter.passages(against, lots[chosen], draw)
        alone = np.delete(rows, chosen)[generator.permutation(len(rows) - self.paired)]
        alone = alone[np.argsort(-self.lengths(alone), kind="stable")]
        alone = _fill(alone, len(alone) + len(alone) % 2, axis=0).reshape(-1, 2)
        units = np.concatenate([np.stack([rows[chosen], against], axis=1), alone])
        return units[generator.permutation(len(units))]


def choose_buckets(
    lengths: np.ndarray, longest: int, repeats: float, compiling: Compiling = _WORDS
) -> np.ndarray:
    """Adds the padded length that saves most padding, for as long as that repays compiling it."""
    widths = np.arange(_BUCKET_STEP, longest + _BUCKET_STEP, _BUCKET_STEP)
    counts = np.bincount(widths.searchsorted(lengths), minlength=len(widths))

    def cost(buckets: np.ndarray) -> float:
        padded = counts @ buckets[buckets.searchsorted(widths)]
        return padded * repeats + len(buckets) * compiling.tokens_per_bucket

    buckets = widths[-1:]
    for _ in range(compiling.most_buckets - 1):
        buckets = min((buckets, *(np.union1d(buckets, width) for width in widths)), key=cost)
    return buckets


def _fill(rows: np.ndarray, length: int, axis: int) -> np.ndarray:
    shape = list(rows.shape)
    shape[axis] = length - shape[axis]
    return np.concatenate([rows, np.full(shape, _FILLER)], axis=axis)
