"""The third stage: lets the context see the question. Each kind of attention is one function."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from keras import ops

from tfbidaf.config.schema import AttentionConfig
from tfbidaf.layers import BiDAFAttention
from tfbidaf.layers.attention import AttentionPool, DotAttention, QuestionMean
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.full_attention import JoinSequences, PositionMap, SplitWeights
from tfbidaf.layers.fully_aware_attention import FullyAwareAttention
from tfbidaf.layers.gated_attention import GatedAttention
from tfbidaf.model.parts import Pair, Parts

_MERGES = {"sum": operator.add, "product": operator.mul, "average": lambda a, b: (a + b) / 2}


class Attended(NamedTuple):
    """Each flow goes on to modeling and output layers of its own, which its parts build.

    `weights` holds those to the question and those to the context, as far as the kind has them.
    `question` holds the question's last states, if the kind has read it again.
    """

    flows: list[tuple[Parts, Tensor]]
    weights: Sequence[Tensor] = ()
    question: Tensor = None


Attend = Callable[[Parts, Pair], Attended]


def attention(parts: Parts, history: list[Pair], attend: Attend) -> Attended:
    encoded = Pair(*map(parts.norm("attention_norm"), history[-1]))
    flows, weights, question = attend(parts, encoded)
    if parts.lead and weights:  # The no-answer token is no word of the text.
        weights = [weights[0][:, 1:, 1:], *(each[:, 1:] for each in weights[1:])]
    flows = [(own, _project(own, flow, encoded.question)) for own, flow in flows]
    return Attended(flows, weights, history[-1].question if question is None else question)


def choose(config: AttentionConfig, lower: list[Pair]) -> Attend:
    """`lower` is the history before the encoder's last layer."""
    if config.layer:
        return functools.partial(_own, lower)
    if config.kind == "fully_aware":
        return functools.partial(_fully_aware, lower)
    if config.full:
        return _full
    if config.self_merge:
        return _self_alone if config.self_merge == "replace" else _bidaf_and_self
    return {"bidaf": _bidaf, "dot": _dot, "gated": _gated, "none": _question_mean}[config.kind]


def _bidaf(parts: Parts, encoded: Pair) -> Attended:
    flow, *weights = _bidaf_layer(parts, encoded, parts.masks, "attention")
    return Attended([(parts, flow)], weights)


def _dot(parts: Parts, encoded: Pair) -> Attended:
    found, weights = DotAttention(name="attention")(*encoded, parts.masks.question)
    flow = ops.concatenate([encoded.context, parts.dropout(found, "attended")], axis=-1)
    return Attended([(parts, flow)], [weights])


def _gated(parts: Parts, encoded: Pair) -> Attended:
    layer = GatedAttention(parts.config.hidden_size, name="attention")
    flow, weights = layer(*encoded, parts.masks.question)
    return Attended([(parts, flow)], [weights])


def _fully_aware(lower: list[Pair], parts: Parts, encoded: Pair) -> Attended:
    """Fetches each level of the question, and a further reading of them all, whose weights show."""
    histories, levels, mask = _join([*lower, encoded]), [*lower[1:], encoded], parts.masks.question
    flow, question = _join(levels)
    understood = parts.dropout(parts.recurrent_layer("question_understanding")(question, mask))
    for number, memory in enumerate([*(level.question for level in levels), understood]):
        layer = FullyAwareAttention(2 * parts.config.hidden_size, name=f"attention_{number}")
        found, weights = layer(*histories, memory, mask)
        flow = ops.concatenate([flow, found], axis=-1)
    return Attended([(parts, flow)], [weights], understood)


def _own(lower: list[Pair], parts: Parts, encoded: Pair) -> Attended:
    context, question = _join([*lower, encoded])
    flow, *weights = parts.own_layer(parts.config.attention, "attention").attend(
        *encoded, *parts.masks, context_history=context, question_history=question
    )
    return Attended([(parts, flow)], weights)


def _join(levels: list[Pair]) -> Pair:
    return Pair(*(ops.concatenate(side, axis=-1) for side in zip(*levels, strict=True)))


def _question_mean(parts: Parts, encoded: Pair) -> Attended:
    return Attended([(parts, QuestionMean(name="question_mean")(*encoded, parts.masks.question))])


def _self_alone(parts: Parts, encoded: Pair) -> Attended:
    flow, *_ = _attend_to_self(parts, encoded.context, parts.masks.context, "context_attention")
    return Attended([(parts, flow)])


def _bidaf_and_self(parts: Parts, encoded: Pair) -> Attended:
    [(_, flow)], weights, _ = _bidaf(parts, encoded)
    [(_, inward)] = _self_alone(parts, encoded).flows
    if merge := _MERGES.get(str(parts.config.attention.self_merge)):
        return Attended([(parts, merge(flow, inward))], weights)
    return Attended([(parts, flow), (parts.branch("second_"), inward)], weights)


def _full(parts: Parts, encoded: Pair) -> Attended:
    joined, mask = JoinSequences(name="join")(*encoded, *parts.masks)
    flow, *weights = _attend_to_self(parts, joined, mask, "attention")
    weights = list(SplitWeights(name="split_weights")(*weights, *parts.masks))
    if parts.config.attention.full == "pointers":
        return Attended([(parts.branch(context_mask=mask), flow)], weights)
    # Each side has room for a no-answer token.
    limits = parts.text.context_tokens + 1, parts.text.question_tokens + 1
    back = PositionMap(sum(limits), limits[0], name="position_map")
    return Attended([(parts, back(flow, mask, parts.masks.context))], weights)


def _bidaf_layer(
    parts: Parts, sides: Pair, masks: Pair, name: str
) -> tuple[Tensor, Tensor, Tensor]:
    config = parts.config.attention
    compared = [parts.dropout(side, "similarity") for side in sides]
    layer = BiDAFAttention(config.init, config.query_to_context, name=name)
    return layer(*sides, *masks, return_weights=True, compared=compared)


def _attend_to_self(parts: Parts, states: Tensor, mask: Tensor, name: str) -> tuple[Tensor, ...]:
    return _bidaf_layer(parts, Pair(states, states), Pair(mask, mask), name)


def _project(parts: Parts, flow: Tensor, question: Tensor) -> Tensor:
    config = parts.config.attention
    if not config.project:
        return flow
    flow = parts.narrow(flow, "attention_projection")
    if config.question_summary:
        summary = AttentionPool(name=f"{parts.prefix}summary")(question, parts.masks.question)
        flow += parts.narrow(summary, "summary_projection")
    return parts.dropout(ops.relu(flow))
