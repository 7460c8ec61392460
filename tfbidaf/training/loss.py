"""The training objective."""

from collections.abc import Mapping

from keras import ops

from tfbidaf.layers.common import Tensor, mask_logits


def span_loss(logits: Mapping[str, Tensor], labels: Mapping[str, Tensor]) -> Tensor:
    """Returns `weight` times the sum of `-log p_start - log p_end` over the labelled rows.

    With `no_answer`, each softmax has that as one more choice: the right one for a row without
    an answer.

    Args:
        logits: `start` and `end`, float32 `[B, N]`, masked at padding, and perhaps the log-odds
            `no_answer`, `[B, 2]`.
        labels: The answer's `first` and `last` token, `[B]`, negative in rows without one;
            `group`, `[B]`, equal for rows that share a softmax; `real`, `[B]`, false in rows that
            fill up the batch; and the scalar `weight`.
    """
    together = ops.equal(ops.expand_dims(labels["group"], 1), labels["group"])  # [B, B]
    total = 0.0
    for scores, targets in ((logits["start"], labels["first"]), (logits["end"], labels["last"])):
        per_row = ops.logsumexp(scores, axis=1)
        per_group = ops.logsumexp(mask_logits(ops.expand_dims(per_row, 0), together), axis=1)
        gold = ops.take_along_axis(scores, ops.expand_dims(ops.maximum(targets, 0), 1), axis=1)
        total += ops.sum(ops.where(targets >= 0, per_group - ops.squeeze(gold, 1), 0.0))
    if (odds := logits.get("no_answer")) is not None:
        against = ops.where(ops.expand_dims(labels["first"] >= 0, 1), odds, -odds)
        total += ops.sum(ops.where(ops.expand_dims(labels["real"], 1), ops.softplus(against), 0.0))
    return total * labels["weight"]
