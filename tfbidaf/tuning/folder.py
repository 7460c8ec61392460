"""The folder that a search owns. Nothing here imports TensorFlow."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfbidaf.config.code import fingerprint
from tfbidaf.config.comparison import differences, identity, with_later_keys
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files, models
from tfbidaf.storage.run_folder import EARLIER_DEFAULTS
from tfbidaf.tuning.plan import Plan

FORMAT_VERSION = 2
MANIFEST = "search.json"


@dataclasses.dataclass(frozen=True)
class Result:
    """What came of a trial: its `scores` and their step, or else its `failure`."""

    trial: str
    values: dict[str, Any]
    scores: dict[str, float]
    seconds: float
    failure: str | None = None

    @property
    def objective(self) -> float:
        """What Keras Tuner is told."""
        return self.scores.get("f1", 0.0)


class TuningFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / "tuner"

    @property
    def started(self) -> bool:
        return (self.path / MANIFEST).exists()

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        with files.claim(self.path, MANIFEST, "search"):
            yield

    def require(self, plan: Plan, digest: str) -> None:
        """Records what is searched, or refuses to mix its trials with those of another search."""
        own = plan.config.model_dump(mode="json", include={"method", "rungs", "space"})
        wanted = identity(plan.trial_job({}, plan.out).config) | own | {"the data": digest}
        if plan.code:
            wanted["the code"] = fingerprint(Path(plan.code).expanduser())
        if not self.started:
            manifest = {"format_version": FORMAT_VERSION, "definition": wanted}
            files.write_json(self.path / MANIFEST, manifest)
        stored = files.read_json(self.path / MANIFEST)
        if stored.get("format_version") not in (1, FORMAT_VERSION):
            raise TfbidafError(f"{self.path} holds a search of a later format. Upgrade tfbidaf.")
        definition = with_later_keys(EARLIER_DEFAULTS | stored["definition"])
        if keys := list(differences(definition, wanted)):
            raise TfbidafError(
                f"{self.path} holds a search that differs in {', '.join(keys[:5])}. "
                "Choose another `out`, or restore that to resume it."
            )

    def resumed(self, plan: Plan) -> Plan:
        """A search that release 0.1 began goes on with its defaults and its bundled readers."""
        stored = (
            files.read_json(self.path / MANIFEST).get("definition", {}) if self.started else None
        )
        if stored is None or EARLIER_DEFAULTS.keys() <= stored.keys():
            return plan
        given = plan.given | EARLIER_DEFAULTS
        source = plan.trial_job({}, plan.out).start_from
        if source and (first := models.as_in_first_release(source)) != source:
            given["start_from"] = first.name
        return dataclasses.replace(plan, given=given)

    def run_folder(self, trial: str) -> Path:
        return self.path / "trials" / trial

    def upgrade(self) -> None:
        """Format 1 also kept Keras Tuner's summary of the trials, which would now go stale."""
        manifest = files.read_json(self.path / MANIFEST)
        if manifest["format_version"] == 1:
            files.write_json(self.path / MANIFEST, manifest | {"format_version": FORMAT_VERSION})
            for path in self.state.glob("*.json"):
                path.unlink()

    def record(self, trial: str) -> Path:
        """Where Keras Tuner notes what it has drawn for a trial, before it runs."""
        return self.state / f"trial_{trial}" / "trial.json"

    def records(self) -> list[Path]:
        return list(self.state.glob("trial_*/trial.json"))

    def save(self, result: Result) -> None:
        (self.path / "results").mkdir(exist_ok=True)
        files.write_json(self.path / "results" / f"{result.trial}.json", dataclasses.asdict(result))

    def results(self) -> list[Result]:
        """Returns them best first, with the failures last."""
        found = [Result(**files.read_json(path)) for path in self.path.glob("results/*.json")]
        return sorted(found, key=lambda result: (-result.scores.get("f1", -1), int(result.trial)))
