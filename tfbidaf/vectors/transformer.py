"""The weights of a BERT-style encoder, from the hub or a folder, under names of our own.

`words`, `positions` and `segments` are tables, and `embedding` is the norm after their sum. Layer i
has the dense parts `i_qkv`, `i_mix`, `i_expand` and `i_contract`, each with a `_bias` and a
`_kernel`, `[in, out]`. A norm follows `i_mix` and `i_contract`. A norm is a `_gamma` and a `_beta`.
"""

import dataclasses
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from tfbidaf.errors import TfbidafError
from tfbidaf.vectors import hub

CONFIG, WEIGHTS = "config.json", "model.safetensors"
KINDS = ("bert", "distilbert", "roberta")
# A trained weight is named after the one that it changes: by `down @ up`, or by adding `change`.
DOWN, UP, CHANGE = "_down", "_up", "_change"

_BERT = {
    "layer": "encoder.layer",
    "qkv": "attention.self.query attention.self.key attention.self.value",
    "mix": "attention.output.dense attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense output.LayerNorm",
}
_DISTILBERT = {
    "layer": "transformer.layer",
    "qkv": "attention.q_lin attention.k_lin attention.v_lin",
    "mix": "attention.out_lin sa_layer_norm",
    "expand": "ffn.lin1",
    "contract": "ffn.lin2 output_layer_norm",
}


@dataclasses.dataclass(frozen=True)
class Transformer:
    """`head` has the checkpoint's other weights, such as `classifier.weight`, as stored."""

    kind: str
    layers: int
    heads: int
    epsilon: float
    weights: dict[str, np.ndarray]
    head: dict[str, np.ndarray]

    @property
    def width(self) -> int:
        return self.weights["words"].shape[1]

    def lowest(self, layers: int) -> Self:
        kept = {
            name: weight
            for name, weight in self.weights.items()
            if not name[0].isdigit() or int(name.partition("_")[0]) < layers
        }
        return dataclasses.replace(self, layers=min(layers, self.layers), weights=kept)

    def adapted(self, trained: Mapping[str, np.ndarray]) -> Self:
        """Returns it with the adapters merged in, so that they cost nothing to run."""
        merged = dict(self.weights)
        for name, weight in self.weights.items():
            if name + DOWN in trained:
                down, up = (trained[name + part].astype(np.float32) for part in (DOWN, UP))
                merged[name] = weight + down @ up
            elif name + CHANGE in trained:
                merged[name] = weight + trained[name + CHANGE]
        return dataclasses.replace(self, weights=merged)


def locate(source: str, files: tuple[str, ...], revision: str | None = None) -> Path:
    """Returns a folder that holds `files`: `source` itself, or the cached copy of that model."""
    folder = Path(source).expanduser()
    if not folder.exists() and hub.is_name(source):
        return hub.download_folder(source, files, revision)
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise TfbidafError(
            f"{source} has no {missing[0]}. Name a model on the Hugging Face hub, or a folder "
            f"with its {', '.join(files)}."
        )
    return folder


def read_transformer(folder: Path) -> Transformer:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        _require_bert_style(config, folder)
        stored = safetensors.numpy.load_file(folder / WEIGHTS)
        return _rename(config, stored)
    except (OSError, ValueError, TypeError, AttributeError, safetensors.SafetensorError) as error:
        raise TfbidafError(f"Cannot read the encoder in {folder}: {error}.") from None
    except KeyError as error:
        raise TfbidafError(f"The encoder in {folder} lacks {error}. Copy it again.") from None


def _require_bert_style(config: dict[str, Any], folder: Path) -> None:
    needed = {
        "model_type": KINDS,
        "hidden_act": ("gelu", None),
        "activation": ("gelu", None),
        "position_embedding_type": ("absolute", None),
    }
    for key, allowed in needed.items():
        if config.get(key) not in allowed:
            raise TfbidafError(
                f"{folder / CONFIG} has {key} '{config.get(key)}', and tfbidaf reads encoders with "
                f"{' or '.join(filter(None, allowed))}. Choose one of those."
            )


def _rename(config: dict[str, Any], stored: dict[str, np.ndarray]) -> Transformer:
    kind = config["model_type"]
    rest = {
        re.sub(r"\.beta$", ".bias", re.sub(r"\.gamma$", ".weight", name)).removeprefix(
            f"{kind}."
        ): weight.astype(np.float32, copy=False)
        for name, weight in stored.items()
    }

    def norm(ours: str, theirs: str) -> dict[str, np.ndarray]:
        pairs = {"gamma": "weight", "beta": "bias"}
        return {f"{ours}_{new}": rest.pop(f"{theirs}.{old}") for new, old in pairs.items()}

    words = rest.pop("embeddings.word_embeddings.weight")
    segments = rest.pop("embeddings.token_type_embeddings.weight", np.zeros_like(words[:1]))
    first = config["pad_token_id"] + 1 if kind == "roberta" else 0
    weights = {
        "words": words,
        "positions": rest.pop("embeddings.position_embeddings.weight")[first:],
        "segments": segments[[0, min(1, len(segments) - 1)]],
        **norm("embedding", "embeddings.LayerNorm"),
    }
    names = _DISTILBERT if kind == "distilbert" else _BERT
    layers = config.get("n_layers") or config["num_hidden_layers"]
    for number in range(layers):
        for part in ("qkv", "mix", "expand", "contract"):
            ours = f"{number}_{part}"
            theirs = [f"{names['layer']}.{number}.{name}" for name in names[part].split()]
            if part in ("mix", "contract"):
                weights |= norm(ours, theirs.pop())
            kernels = [rest.pop(f"{name}.weight") for name in theirs]
            weights[f"{ours}_kernel"] = np.ascontiguousarray(np.concatenate(kernels).T)
            weights[f"{ours}_bias"] = np.concatenate([rest.pop(f"{name}.bias") for name in theirs])
    heads = config.get("n_heads") or config["num_attention_heads"]
    return Transformer(kind, layers, heads, config.get("layer_norm_eps", 1e-12), weights, rest)
