"""The stages after the embedding, in order."""

import math
import operator
from typing import NamedTuple

from keras import layers, ops

from tfbidaf.layers import AnswerPointer, BiDAFAttention
from tfbidaf.layers.attention import AttentionPool, DotAttention, QuestionMean
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.full_attention import JoinSequences, PositionMap, SplitWeights
from tfbidaf.layers.no_answer import NoAnswerToken, Verifier
from tfbidaf.layers.pointer import LinearPointer
from tfbidaf.layers.self_attention import GatedSelfAttention, SelfAttention
from tfbidaf.model.kit import Kit, Pair

_MERGES = {"sum": operator.add, "product": operator.mul, "average": lambda a, b: (a + b) / 2}


class Attended(NamedTuple):
    """Each flow goes on to modeling and output layers of its own, built with its kit."""

    flows: list[tuple[Kit, Tensor]]
    weights: dict[str, Tensor]


class Pointers(NamedTuple):
    """For the start and for the end: the logits, and the states that they were read from."""

    logits: list[Tensor]
    states: list[Tensor]


def encoder(kit: Kit, tokens: Pair) -> Pair:
    for number in range(kit.config.encoder.layers):
        of_context = of_question = kit.recurrent_layer(f"encoder_{number}")
        if not kit.config.encoder.shared:
            of_question = kit.recurrent_layer(f"question_encoder_{number}")
        tokens = Pair(
            kit.dropout(of_context(tokens.context, kit.masks.context)),
            kit.dropout(of_question(tokens.question, kit.masks.question)),
        )
    return tokens


def attention(kit: Kit, encoded: Pair) -> Attended:
    config = kit.config.attention
    context, question = encoded = Pair(*map(kit.norm("attention_norm"), encoded))
    flows: list[tuple[Kit, Tensor]]
    weights: list[Tensor] = []
    if config.kind == "none":
        flows = [(kit, QuestionMean(name="question_mean")(context, question, kit.masks.question))]
    elif config.kind == "dot":
        found, *weights = DotAttention(name="attention")(context, question, kit.masks.question)
        flows = [(kit, ops.concatenate([context, kit.dropout(found, "attended")], axis=-1))]
    elif config.full:
        flows, weights = _full_attention(kit, encoded)
    elif config.self_merge == "replace":
        flows = [(kit, _attend_to_self(kit, context, kit.masks.context, "context_attention")[0])]
    else:
        flow, *weights = _bidaf(kit, encoded, kit.masks, "attention")
        flows = [(kit, flow)]
        if config.self_merge:
            inward = _attend_to_self(kit, context, kit.masks.context, "context_attention")[0]
            if config.self_merge == "two_pointers":
                flows.append((kit.branch("second_"), inward))
            else:
                flows = [(kit, _MERGES[config.self_merge](flow, inward))]
    if kit.lead and weights:
        weights = [weights[0][:, 1:, 1:], *(each[:, 1:] for each in weights[1:])]
    return Attended(
        [(tower, _project(tower, flow, question)) for tower, flow in flows],
        dict(zip(("to_question", "to_context"), weights, strict=False)),
    )


def _bidaf(kit: Kit, sides: Pair, masks: Pair, name: str) -> tuple[Tensor, Tensor, Tensor]:
    config = kit.config.attention
    compared = [kit.dropout(side, "similarity") for side in sides]
    layer = BiDAFAttention(config.init, config.query_to_context, name=name)
    return layer(*sides, *masks, return_weights=True, compared=compared)


def _attend_to_self(kit: Kit, states: Tensor, mask: Tensor, name: str) -> tuple[Tensor, ...]:
    return _bidaf(kit, Pair(states, states), Pair(mask, mask), name)


def _full_attention(kit: Kit, encoded: Pair) -> tuple[list[tuple[Kit, Tensor]], list[Tensor]]:
    joined, mask = JoinSequences(name="join")(*encoded, *kit.masks)
    flow, *weights = _attend_to_self(kit, joined, mask, "attention")
    weights = list(SplitWeights(name="split_weights")(*weights, *kit.masks))
    if kit.config.attention.full == "pointers":
        return [(kit.branch(context_mask=mask), flow)], weights
    # Each side has room for a no-answer token.
    limits = kit.text.context_tokens + 1, kit.text.question_tokens + 1
    back = PositionMap(sum(limits), limits[0], name="position_map")
    return [(kit, back(flow, mask, kit.masks.context))], weights


def _project(kit: Kit, flow: Tensor, question: Tensor) -> Tensor:
    config = kit.config.attention
    if not config.project:
        return flow
    flow = kit.narrow(flow, "attention_projection")
    if config.question_summary:
        summary = AttentionPool(name=f"{kit.prefix}summary")(question, kit.masks.question)
        flow += kit.narrow(summary, "summary_projection")
    return kit.dropout(ops.relu(flow))


def modeling(kit: Kit, flow: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the flow, which all but the recurrent layers change, and the last of those."""
    config, mask = kit.config.modeling, kit.masks.context
    if config.gated_self_attention:
        flow = GatedSelfAttention(name=f"{kit.prefix}gated_self_attention")(flow, mask)
    if config.self_attention:
        states = kit.norm("self_attention_norm")(kit.recur(flow, "self_attention_encoder"))
        attended = SelfAttention(name=f"{kit.prefix}self_attention")(states, mask)
        flow += kit.dropout(ops.relu(kit.narrow(attended, "self_attention_projection")))
    if config.dense:
        flow = layers.Dense(kit.config.hidden_size, "relu", name=f"{kit.prefix}blend")(flow)
    modeled = flow
    for number in range(config.layers):
        modeled = kit.recur(modeled, f"modeling_{number}")
    return flow, modeled


def output(kit: Kit, flow: Tensor, modeled: Tensor, question: Tensor) -> Pointers:
    kind = kit.config.output.kind
    if kind == "chained":
        sources = [modeled, kit.recur(flow + modeled, "end_modeling")]
    else:
        states = [modeled, kit.recur(modeled, "end_modeling")] if kit.config.modeling.layers else []
        flow = kit.dropout(flow, "output")
        if kind == "answer_pointer":
            everything = ops.concatenate([flow, *states], axis=-1)
            logits = AnswerPointer(name=f"{kit.prefix}pointer")(everything, question, *kit.masks)
            return Pointers(list(logits), [everything, everything])
        sources = [ops.concatenate([flow, each], axis=-1) for each in states] or [flow, flow]
    logits = [
        LinearPointer(name=kit.prefix + name)(source, kit.masks.context)
        for name, source in zip(("start", "end"), sources, strict=True)
    ]
    return Pointers(logits, sources)


def decide(kit: Kit, pointers: list[Pointers], tokens: Pair, encoded: Pair) -> dict[str, Tensor]:
    """Averages the pointers' distributions, if there are two, and weighs no answer against them."""
    logits = pointers[0].logits
    if len(pointers) > 1:
        both = zip(*(map(ops.log_softmax, each.logits) for each in pointers), strict=True)
        logits = [ops.logsumexp(ops.stack(two, axis=1), axis=1) - math.log(2) for two in both]
    if kit.config.output.no_answer == "token":
        logits = NoAnswerToken(name="no_answer")(*logits, kit.passage_mask)
    elif kit.config.output.no_answer == "verifier":
        sides = [ops.concatenate(two, axis=-1) for two in zip(tokens, encoded, strict=True)]
        verifier = Verifier(2 * kit.config.hidden_size, name="verifier")
        logits = [*logits, verifier(*sides, pointers[0].states, logits, *kit.masks)]
    return dict(zip(("start", "end", "no_answer"), logits, strict=False))
