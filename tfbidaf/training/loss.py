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
            fill up the batch; and the scalar `weight`. Soft `targets`, `[B, 2, N]`, take the place
            of `first` and `last`, and what their sums lack of 1 is for no answer.
    """
    together = ops.equal(ops.expand_dims(labels["group"], 1), labels["group"])  # [B, B]
    targets = labels.get("targets")
    if targets is None:
        golds = ops.expand_dims(ops.stack([labels["first"], labels["last"]], axis=1), 2)
        places = ops.arange(ops.shape(logits["start"])[1], dtype="int32")
        targets = ops.cast(ops.equal(golds, places), "float32")
    total, answered = 0.0, ops.sum(targets, axis=2)  # [B, 2]
    for side, scores in enumerate((logits["start"], logits["end"])):
        per_row = ops.logsumexp(scores, axis=1)
        per_group = ops.logsumexp(mask_logits(ops.expand_dims(per_row, 0), together), axis=1)
        total += ops.sum(answered[:, side] * per_group - ops.sum(targets[:, side] * scores, axis=1))
    if (odds := logits.get("no_answer")) is not None:
        missed = answered * ops.softplus(odds) + (1 - answered) * ops.softplus(-odds)
        total += ops.sum(ops.where(ops.expand_dims(labels["real"], 1), missed, 0.0))
    return total * labels["weight"]
