"""95% intervals for a mean score, and for the difference between two models."""

from typing import NamedTuple

import numpy as np
from scipy import stats


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(scores: np.ndarray) -> Estimate:
    """Takes a percentage for each question."""
    return _bounded_mean(scores, 0, 100)


def difference(scores: np.ndarray, baseline: np.ndarray) -> Estimate:
    """Pairs the questions, so that one which is hard for both models adds no doubt."""
    return _bounded_mean(scores - baseline, -100, 100)


def _bounded_mean(values: np.ndarray, least: float, most: float) -> Estimate:
    """Student's interval, after adding two values at each end of the range (Agresti & Coull).

    A few questions that happen to agree have no spread, so a bootstrap would claim certainty.
    """
    padded = np.concatenate([values, [least, least, most, most]])
    low, high = stats.t.interval(0.95, len(padded) - 1, padded.mean(), stats.sem(padded))
    mean = float(values.mean())
    return Estimate(mean, float(np.clip(low, least, mean)), float(np.clip(high, mean, most)))
