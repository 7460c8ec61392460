"""What the page needs from each run folder. A JSON file keeps it, since folders are not shipped."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tfbidaf.config.comparison import differences, dotted, identity
from tfbidaf.config.loading import load_config, shipped_folder
from tfbidaf.storage import files, models
from tfbidaf.storage.run_folder import RunFolder

# The size of the dev set and the width of the vectors, for SQuAD 1.1 and for 2.0.
_REPORTS = {False: (10_570, 100), True: (6_078, 300)}


@dataclasses.dataclass(frozen=True)
class Record:
    """`changes` are the settings that differ from the row's config, apart from its `sources`.

    `curve` holds the examples seen and the F1 at each scoring.
    """

    config: str
    seed: int
    changes: dict[str, Any]
    sources: list[str]
    steps: int
    planned_steps: int | None
    examples: int
    seconds: float
    hardware: list[str]
    scores: dict[str, float]
    curve: Sequence[tuple[int, float]] = ()

    @property
    def is_finished(self) -> bool:
        return self.steps == self.planned_steps

    @property
    def has_own_settings(self) -> bool:
        """Other vectors leave the model and the budget as they are. The page says so."""
        return self.changes.keys() <= {"vectors"}

    @property
    def is_full(self) -> bool:
        return self.is_finished and self.has_own_settings


def read_run(path: Path) -> Record:
    """The folder's name is that of its config, then `+` and anything."""
    folder, name = RunFolder(path), path.name.partition("+")[0]
    config, shipped = folder.config(), load_config(shipped_folder() / f"{name}.yaml")
    settings, history = dotted(config), folder.history()
    changed = differences(dotted(shipped), settings)
    sources = [key for key in ("data.train", "data.dev", "vectors.source") if key in changed]
    telling = {*identity(shipped), "start_from"} - {"seed", *sources}
    changes = {key: settings.get(key) for key in changed if key in telling}
    questions, width = _REPORTS[shipped.model.output.abstains]
    if not config.data.dev or folder.best()["total"] != questions:
        changes["dev set"] = "not the report's"
    vectors = models.read_vocabulary(path, config).vectors
    if vectors is None or vectors.shape[1] != width:
        changes["vectors"] = "not the report's"
    scored = {int(row["step"]): row["f1"] for row in history if "f1" in row}
    steps, batch_size = max(scored), config.training.batch_size
    return Record(
        name,
        config.seed,
        changes,
        [Path(settings[key] or "none").name for key in sources],
        steps,
        config.training.steps,
        steps * batch_size,
        max(row["seconds"] for row in history if row["step"] <= steps),
        folder.hardware(),
        folder.best(),
        [(step * batch_size, round(f1, 2)) for step, f1 in scored.items()],
    )


def update(store: Path, runs: Path, configs: set[str]) -> list[Record]:
    """Adds the scored runs under `runs` to `store`, and returns all that it then holds."""
    kept = files.read_json(store) if store.exists() else {}
    for weights in runs.glob(f"*/{models.WEIGHTS}"):
        if weights.parent.name.partition("+")[0] in configs:
            kept[weights.parent.name] = dataclasses.asdict(read_run(weights.parent))
    store.parent.mkdir(parents=True, exist_ok=True)
    files.write_json(store, dict(sorted(kept.items())))
    return [Record(**kept[name]) for name in sorted(kept)]
