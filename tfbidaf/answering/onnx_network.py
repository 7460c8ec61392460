"""Runs a stored model's graph in ONNX Runtime."""

from collections.abc import Sequence

import numpy as np

from tfbidaf.answering.network import Member
from tfbidaf.answering.onnx_encoder import OnnxEncoder
from tfbidaf.answering.reader import Reader
from tfbidaf.answering.sessions import Sessions
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import graphs
from tfbidaf.storage.models import StoredModel
from tfbidaf.text.word_table import Arrays
from tfbidaf.vectors.vocabulary import CONTEXTUAL

_MOST_THREADS = 2  # Half of a call is the recurrences' steps, which more cannot share.


def open_reader(stored: Sequence[StoredModel], threshold: float) -> Reader:
    members = [Member.of(OnnxNetwork(each), each.config, each.vocabulary) for each in stored]
    return Reader(members, threshold)


class OnnxNetwork:
    def __init__(self, model: StoredModel) -> None:
        self._vectors = model.vocabulary.vectors
        self._encoder = _open_encoder(model)
        graph = graphs.read_graph(model)
        files = {graphs.GRAPH_WEIGHTS: np.frombuffer(graphs.pack_weights(model.weights), np.uint8)}
        try:
            self._run = Sessions(graph, files, _MOST_THREADS, spins=not self._encoder)
        except Exception as error:  # Its errors have no common base.
            remake = "" if model.has_own_code else ", or delete it: a full install makes it again"
            raise TfbidafError(
                f"{graphs.graph_file(model)} is damaged ({error!s:.200}). "
                f"Restore it from a copy{remake}."
            ) from error

    def __call__(self, inputs: Arrays) -> Arrays:
        given = {**inputs, graphs.VECTORS_INPUT: self._vectors}
        if self._encoder:
            given[graphs.STATES_INPUT] = self._encoder.rows(inputs["pieces"], inputs["segments"])
        return self._run(given)


def _open_encoder(model: StoredModel) -> OnnxEncoder | None:
    encoder, config = model.vocabulary.encoder, model.config.model.embedding.contextual
    if not (encoder and config):
        return None
    trained = {name.removeprefix(f"{CONTEXTUAL}/"): each for name, each in model.weights.items()}
    return OnnxEncoder(encoder.transformer.adapted(trained), config.int8)
