"""The ONNX graph of a model with the user's code in it, which no test of ours has seen.

Such a graph is run against its Keras model before anything relies on it.
"""

import dataclasses
from collections.abc import Mapping

import keras
import numpy as np

from tfbidaf.answering.network import Member
from tfbidaf.answering.onnx_network import OnnxNetwork
from tfbidaf.config.loading import changed
from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.export.onnx_graph import convert
from tfbidaf.layers.implementation import use_implementation
from tfbidaf.model.builder import build_for_answering, set_weights
from tfbidaf.storage import files, graphs
from tfbidaf.storage.models import StoredModel
from tfbidaf.text.word_table import Arrays

_TOLERANCE = 1e-3


def write_graph(
    model: keras.Model, stored: StoredModel, weights: Mapping[str, keras.Variable] | None = None
) -> None:
    """`model` holds the weights of `stored`, and `weights` is as for `convert`."""
    path = stored.folder / graphs.GRAPH
    try:
        files.write_bytes(path, convert(model, weights))
        member = _open(stored)
        if not _agree(model, member, stored):
            raise ValueError("the graph gives other logits than Keras, or ones that are not finite")
    except OSError:
        raise
    except Exception as error:  # The converter's errors have no common base.
        path.unlink(missing_ok=True)
        raise TfbidafError(
            f"Your layers cannot be converted for ONNX Runtime: {error!s:.500}. Write them with "
            "other keras.ops, in float32, with no randomness outside training and no infinities."
        ) from error
    if _reads_padding(member, stored):
        log.warning(
            "Your layers read padding, so an answer will depend on what else is in its batch. "
            "Apply the masks to every softmax, recurrence and sum over tokens."
        )


def require_same_code(stored: StoredModel) -> None:
    """The user's file may have changed since training, in these layers or only in others."""
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    if not _agree(model, _open(stored), stored):
        raise TfbidafError(
            f"The layers in {stored.config.code} no longer compute what {stored.folder} was "
            "trained with. Name the original file with `code`, or export as ONNX, which needs none."
        )


def _open(stored: StoredModel) -> Member:
    if stored.config.model.embedding.contextual:
        exact = changed(stored.config, {"model.embedding.contextual.int8": False})
        stored = dataclasses.replace(stored, config=exact)
    return Member.of(OnnxNetwork(stored), stored.config, stored.vocabulary)


def _probe(member: Member, stored: StoredModel, rows: int) -> Arrays:
    """The second row is longer, so that the first is padded."""
    words = [*stored.vocabulary.words[2:10], "Mira", "keeps", "bees", "."]
    contexts, questions = [words[-7:], words * 2], [words[-3:], words[::-1]]
    return member.describer.batch(contexts[:rows], questions[:rows])


def _agree(model: keras.Model, member: Member, stored: StoredModel) -> bool:
    inputs = _probe(member, stored, rows=2)
    with use_implementation("block"):
        wanted = model({name: keras.ops.convert_to_tensor(inputs[name]) for name in model.input})
    found = member.network(inputs)
    return all(np.allclose(found[name], wanted[name], _TOLERANCE, _TOLERANCE) for name in wanted)


def _reads_padding(member: Member, stored: StoredModel) -> bool:
    alone, padded = (member.network(_probe(member, stored, rows)) for rows in (1, 2))
    length = alone["start"].shape[1]
    return not all(
        np.allclose(alone[name][0], padded[name][0, :length], atol=1e-4)
        for name in ("start", "end")
    )
