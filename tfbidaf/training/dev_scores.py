"""Scores the weights of a run, and gives them their no-answer threshold."""

from tfbidaf.answering.reader import Reader
from tfbidaf.config.schema import NEVER_ABSTAIN, AbstentionConfig
from tfbidaf.evaluation.scoring import Scores
from tfbidaf.evaluation.thresholds import EVEN, fit_threshold
from tfbidaf.evaluation.verdicts import collect_verdicts, score_verdicts
from tfbidaf.training.data.splits import Data


def score_dev(
    reader: Reader,
    data: Data,
    config: AbstentionConfig,
    threshold: float | None,
    history: list[Scores],
) -> Scores:
    """Scores the dev set at `threshold`, or else at a newly fitted one."""
    verdicts = collect_verdicts(reader, data.dev)
    if not reader.abstains:
        return score_verdicts(data.dev, verdicts, NEVER_ABSTAIN)
    if threshold is None:
        held = data.calibration
        found = verdicts if held is data.dev else collect_verdicts(reader, held)
        threshold = fit_threshold(held, found, config.unanswerable_share)
    if threshold is None:  # The source's is on record, from the score before fine-tuning.
        inherited = history[0].get("threshold", NEVER_ABSTAIN) if history else NEVER_ABSTAIN
        threshold = inherited if inherited < NEVER_ABSTAIN else EVEN
    return score_verdicts(data.dev, verdicts, threshold) | {"threshold": threshold}


def fitted_threshold(reader: Reader, data: Data, config: AbstentionConfig) -> float:
    """For a model with no history to fall back on."""
    threshold = config.threshold
    if threshold is None:
        verdicts = collect_verdicts(reader, data.calibration)
        threshold = fit_threshold(data.calibration, verdicts, config.unanswerable_share)
    return EVEN if threshold is None else threshold
