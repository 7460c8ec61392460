"""The last stage: points at the start and the end, and weighs no answer against them."""

import math
from typing import NamedTuple

from keras import ops

from tfbidaf.errors import TfbidafError
from tfbidaf.layers import AnswerPointer
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.no_answer import NoAnswerToken, Verifier
from tfbidaf.layers.pointer import BilinearPointer, LinearPointer
from tfbidaf.model.parts import Pair, Parts


class Pointers(NamedTuple):
    """For the start and for the end: the logits, and the states that they were read from."""

    logits: list[Tensor]
    states: list[Tensor]


def output(parts: Parts, flow: Tensor, modeled: Tensor, question: Tensor) -> Pointers:
    kind = parts.config.output.kind
    if parts.config.output.layer:
        own = parts.own_layer(parts.config.output, "pointer")
        return Pointers(own.point(modeled, question, *parts.masks, flow=flow), [modeled, modeled])
    if kind in ("additive", "bilinear"):
        name = f"{parts.prefix}pointer"
        pointer = (
            AnswerPointer(parts.config.recurrence, name=name)
            if kind == "additive"
            else BilinearPointer(name=name)
        )
        return Pointers(list(pointer(modeled, question, *parts.masks)), [modeled, modeled])
    if kind == "chained":
        if modeled.shape[-1] != flow.shape[-1]:
            raise TfbidafError(
                f"model.output.kind 'chained' adds the modeling layer's states to a flow of width "
                f"{flow.shape[-1]}, and yours are {modeled.shape[-1]} wide. Set it to 'bidaf'."
            )
        sources = [modeled, parts.recur(flow + modeled, "end_modeling")]
    else:
        states = (
            [modeled, parts.recur(modeled, "end_modeling")] if parts.config.modeling.layers else []
        )
        flow = parts.dropout(flow, "output")
        if kind == "answer_pointer":
            everything = ops.concatenate([flow, *states], axis=-1)
            logits = AnswerPointer(name=f"{parts.prefix}pointer")(
                everything, question, *parts.masks
            )
            return Pointers(list(logits), [everything, everything])
        sources = [ops.concatenate([flow, each], axis=-1) for each in states] or [flow, flow]
    logits = [
        LinearPointer(name=parts.prefix + name)(source, parts.masks.context)
        for name, source in zip(("start", "end"), sources, strict=True)
    ]
    return Pointers(logits, sources)


def decide(parts: Parts, pointers: list[Pointers], history: list[Pair]) -> dict[str, Tensor]:
    """Averages the pointers' distributions, if there are two, and weighs no answer against them."""
    logits = pointers[0].logits
    if len(pointers) > 1:
        both = zip(*(map(ops.log_softmax, each.logits) for each in pointers), strict=True)
        logits = [ops.logsumexp(ops.stack(two, axis=1), axis=1) - math.log(2) for two in both]
    if parts.config.output.no_answer == "token":
        logits = NoAnswerToken(name="no_answer")(*logits, parts.passage_mask)
    elif parts.config.output.no_answer == "verifier":
        sides = [ops.concatenate(two, axis=-1) for two in zip(history[0], history[-1], strict=True)]
        verifier = Verifier(2 * parts.config.hidden_size, name="verifier")
        logits = [*logits, verifier(*sides, pointers[0].states, logits, *parts.masks)]
    return dict(zip(("start", "end", "no_answer"), logits, strict=False))
