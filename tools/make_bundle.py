"""Makes a bundled reader from a run folder whose vectors or encoder came from the hub.

The bundle holds the trained weights in float16 and, in place of the frozen ones, the hub
revision and the checksums by which `tfbidaf.load` fetches and verifies them.
"""

import argparse
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tfbidaf.cli.common import Arguments, command
from tfbidaf.config.loading import load_config
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files, graphs, models
from tfbidaf.storage.run_folder import HISTORY, Arrays
from tfbidaf.vectors.contextual import ENCODER_FILES
from tfbidaf.vectors.pretrained import TABLE_FILES
from tfbidaf.vectors.transformer import locate

MOST_BYTES = 10_000_000


def make_bundle(
    run: Path, out: Path, threshold: float | None = None, average_with: Sequence[Path] = ()
) -> None:
    config = load_config(run / models.CONFIG)
    repository = config.vectors.source
    if not repository or Path(repository).is_absolute():
        raise TfbidafError(f"{run} was not trained with --vectors set to a model on the hub.")
    names = ENCODER_FILES if config.model.embedding.contextual else TABLE_FILES
    table = locate(repository, names)
    pin = {
        "repository": repository,
        "revision": table.name,
        "sha256": {name: models.checksum(table / name) for name in names},
    }
    own, scores = files.read_arrays(run / models.WEIGHTS)
    weights = _mean(own, average_with)
    settings = models.without_paths(config)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        manifest = {"format_version": models.FORMAT_VERSION, "hub_vectors": pin}
        files.write_json(folder / models.MANIFEST, manifest)
        models.write_config(folder, settings)
        (folder / graphs.GRAPH).write_bytes(graphs.read_graph(models.read_model(run)))
        shutil.copy(run / models.VOCABULARY, folder)
        shutil.copy(run / HISTORY, folder)  # For the report's learning curves.
        notes = {key: scores[key] for key in ("step", "threshold") if key in scores}
        notes |= {} if threshold is None else {"threshold": threshold}
        halves = {name: array.astype(np.float16) for name, array in weights.items()}
        files.write_arrays(folder / models.WEIGHTS, halves, notes)
        if (size := sum(path.stat().st_size for path in folder.iterdir())) > MOST_BYTES:
            raise TfbidafError(f"The bundle has {size:,} bytes, over the limit of {MOST_BYTES:,}.")
        if not np.allclose(_frozen_table(folder), _frozen_table(run), atol=1e-5):
            raise TfbidafError(f"{repository} no longer holds the vectors of {run}.")
        shutil.copytree(folder, out, dirs_exist_ok=True)
    print(f"Wrote {out}, {size:,} bytes. Score it again: its weights are rounded.")


def _mean(weights: Arrays, folders: Sequence[Path]) -> Arrays:
    """Stages of one training lie close together, and their mean sheds much of their noise."""
    stages = [weights, *(files.read_arrays(folder / models.WEIGHTS)[0] for folder in folders)]
    shapes = [{name: array.shape for name, array in stage.items()} for stage in stages]
    for folder, own in zip(folders, shapes[1:], strict=True):
        if own != shapes[0]:
            raise TfbidafError(f"{folder} is another model. Average only the run's earlier stages.")
    return {name: np.mean([stage[name] for stage in stages], axis=0) for name in weights}


def _frozen_table(folder: Path) -> np.ndarray:
    vocabulary = models.read_model(folder).vocabulary
    encoder = vocabulary.encoder
    return encoder.transformer.weights["words"] if encoder else np.asarray(vocabulary.vectors)


@command
def main(arguments: Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run folder")
    parser.add_argument("out", type=Path, help="such as tfbidaf/bundled/squad1")
    parser.add_argument("--threshold", type=float, help="see tools/score_abstention.py")
    parser.add_argument(
        "--average-with",
        nargs="+",
        default=[],
        metavar="RUN",
        help="earlier stages of its training: the bundle gets the mean of all their weights",
    )
    options = parser.parse_args(arguments)
    stages = [*map(models.find_model, options.average_with)]
    make_bundle(models.find_model(options.run), options.out, options.threshold, stages)


if __name__ == "__main__":
    raise SystemExit(main())
