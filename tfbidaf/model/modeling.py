"""The fourth stage: reads the context again, now that it has seen the question."""

from keras import layers, ops

from tfbidaf.layers.common import Tensor
from tfbidaf.layers.fully_aware_attention import FullyAwareAttention
from tfbidaf.layers.gated_attention import GatedAttention
from tfbidaf.layers.self_attention import GatedSelfAttention, SelfAttention
from tfbidaf.model.parts import Parts


def modeling(parts: Parts, flow: Tensor, embedded: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the flow after any self-attention or dense layer, and the last recurrent states."""
    config, mask = parts.config.modeling, parts.masks.context
    if config.gated_self_attention:
        flow = GatedSelfAttention(name=f"{parts.prefix}gated_self_attention")(flow, mask)
    if config.self_attention:
        states = parts.norm("self_attention_norm")(parts.recur(flow, "self_attention_encoder"))
        attended = SelfAttention(name=f"{parts.prefix}self_attention")(states, mask)
        flow += parts.dropout(ops.relu(parts.narrow(attended, "self_attention_projection")))
    if config.dense:
        flow = layers.Dense(parts.config.hidden_size, "relu", name=f"{parts.prefix}blend")(flow)
    modeled = _match_self(parts, flow, embedded) if config.self_matching else flow
    for number in range(config.layers):
        modeled = parts.recur(modeled, f"modeling_{number}", config)
    return flow, modeled


def _match_self(parts: Parts, flow: Tensor, embedded: Tensor) -> Tensor:
    """R-Net's self-matching, or FusionNet's self-boosted fusion, after a recurrent layer."""
    score, units = str(parts.config.modeling.self_matching), parts.config.hidden_size
    name, mask = f"{parts.prefix}self_matching", parts.masks.context
    states = parts.recur(flow, "self_matching_encoder")
    if score != "fully_aware":
        return GatedAttention(units, score, name=name)(states, states, mask)[0]
    history = ops.concatenate([embedded, flow, states], axis=-1)
    found, _ = FullyAwareAttention(2 * units, name=name)(history, history, states, mask)
    return ops.concatenate([states, found], axis=-1)
