"""Writes a reader to hand on: all that answering needs, and nothing of the run or its machine."""

from collections.abc import Sequence
from pathlib import Path

from tfbidaf.storage import files, graphs, models


def export(stored: Sequence[models.StoredModel], threshold: float, folder: Path) -> None:
    if len(stored) == 1:
        _write_model(stored[0], threshold, folder)
        return
    for number, model in enumerate(stored):
        _write_model(model, threshold, folder / str(number))
    manifest = {"format_version": models.FORMAT_VERSION, "members": len(stored)}
    files.write_json(folder / models.MANIFEST, manifest)


def _write_model(model: models.StoredModel, threshold: float, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    origin = {"own_model": True} if model.is_own_model else {}
    files.write_json(folder / models.MANIFEST, {"format_version": models.FORMAT_VERSION, **origin})
    settings = models.without_paths(model.config)
    if pin := models.read_manifest(model.folder).get("hub_vectors"):
        settings["vectors"]["source"] = pin["repository"]
    elif (source := model.config.vectors.source) and Path(source).expanduser().is_absolute():
        settings["vectors"]["source"] = Path(source).name
    models.write_config(folder, settings)
    models.write_vocabulary(folder, model.vocabulary)
    notes = {"threshold": threshold} if model.config.model.output.abstains else {}
    files.write_arrays(folder / models.WEIGHTS, model.weights, notes)
    files.write_bytes(folder / graphs.GRAPH, graphs.read_graph(model))
    # With this file beside it, the graph also opens in any ONNX tool.
    files.write_bytes(folder / graphs.GRAPH_WEIGHTS, graphs.pack_weights(model.weights))
