"""Reads a search file, and gives the job of each trial. Nothing here imports TensorFlow."""

import contextlib
import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tfbidaf.config import loading
from tfbidaf.config.comparison import dotted
from tfbidaf.config.schema import ANY_CASE, Positive, Section
from tfbidaf.config.yaml_file import read_yaml
from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name
from tfbidaf.training.job import Job, define_job

# Every trial is scored alike: by F1 on held-out training articles, and on one machine.
_EVERY_TRIAL = {"data.dev": None, "training.keep_best": "f1", "training.strategy": "mirrored"}


class Dimension(Section):
    """The values of one key. Ranges include both ends."""

    choice: Annotated[list[Any], Field(min_length=1)] | None = None
    integer: tuple[int, int] | None = None
    linear: tuple[float, float] | None = None
    log: tuple[float, float] | None = None
    step: Positive = 1

    @property
    def ends(self) -> tuple[float, float]:
        return self.integer or self.linear or self.log or (0, 0)

    @property
    def values_to_check(self) -> list[Any]:
        """A key that takes these takes whatever may be drawn."""
        if self.choice or self.integer:
            return self.choice or list(self.ends)
        low, high = self.ends
        fraction = low + min(1, high - low) / 2  # A key of whole numbers may accept both ends.
        return [low, high, fraction]

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if [self.choice, self.integer, self.linear, self.log].count(None) != 3:
            raise ValueError(
                "give a list of choices, or one of integer, linear and log, as in {log: [0.01, 1]}"
            )
        if not self.choice and self.ends[0] >= self.ends[1]:
            raise ValueError("a range is [lowest, highest]")
        if self.log and self.log[0] <= 0:
            raise ValueError("a log range must lie above 0")
        if self.step != 1 and not self.integer:
            raise ValueError("step goes with integer")
        return self


def _as_dimension(value: Any) -> Any:
    if isinstance(value, dict):
        kinds = {str(kind).lower(): ends for kind, ends in value.items()}
        return kinds if kinds.keys() <= Dimension.model_fields.keys() else {}
    return {"choice": value if isinstance(value, list) else [value]}


def _dotted(space: Any, prefix: str = "") -> Any:
    """Keys may be nested as in a config, or dotted."""
    if not isinstance(space, dict):
        return space
    flat: dict[str, Any] = {}
    for key, value in space.items():
        is_section = isinstance(value, dict) and any(
            isinstance(inner, dict | list) and str(name).lower() not in Dimension.model_fields
            for name, inner in value.items()
        )
        if is_section and "." not in str(key):
            flat |= _dotted(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


class TuningConfig(Section):
    base: str
    method: Annotated[Literal["random", "hyperband", "bayesian"], ANY_CASE] = "random"
    trials: Positive = 8
    rungs: Annotated[int, Field(ge=2, le=6)] = 2
    space: Annotated[
        dict[str, Annotated[Dimension, BeforeValidator(_as_dimension)]], BeforeValidator(_dotted)
    ]
    trial: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)


@dataclasses.dataclass(frozen=True)
class Plan:
    """`given` holds the dotted keys from the command line, which win over the file's."""

    config: TuningConfig
    base: Path
    out: Path
    given: dict[str, Any]
    vectors: Name | None
    code: Name | None = None

    def trial_job(self, values: Mapping[str, Any], out: Path) -> Job:
        changes = loading.flatten(self.config.trial) | self.given | dict(values) | _EVERY_TRIAL
        return self._job(changes, out)

    def final_settings(self, values: Mapping[str, Any]) -> loading.Settings:
        """The base with the winning `values`, in full but for what the data settles.

        Its paths hold anywhere.
        """
        job = self._job(self.given | dict(values), self.out)
        names = {"start_from": job.config.start_from}
        names |= {"data.train": job.config.data.train, "data.dev": job.config.data.dev}
        paths: dict[str, Any] = {key: _anchored(name) for key, name in names.items() if name}
        if teacher := job.config.training.teacher:
            is_one = isinstance(teacher, str)
            paths["training.teacher"] = (
                _anchored(str(teacher)) if is_one else [*map(_anchored, teacher)]
            )
        settled = {key: v for key, v in dotted(job.config).items() if key not in job.open_keys}
        return loading.override({}, settled | paths)

    def _job(self, changes: Mapping[str, Any], out: Path) -> Job:
        return define_job(
            self.base, vectors=self.vectors, code=self.code, out=out, overrides=changes
        )


def _anchored(name: str) -> str:
    return str(Path(name).absolute()) if Path(name).exists() else name


def read_plan(
    name: Name,
    out: Name | None,
    vectors: Name | None,
    overrides: Mapping[str, Any],
    code: Name | None = None,
) -> Plan:
    """`overrides` may name the search file's own keys, and those of a training config."""
    path = loading.find_config(os.fspath(name), Path())
    settings = read_yaml(path)
    if not {"space", "base"} & {str(key).lower() for key in settings}:
        raise TfbidafError(
            f"{name} describes no search. Write 'base: {name}' and a 'space', as search.yaml does."
        )
    given = dict(overrides)
    settings["space"] = _dotted(settings.get("space") or {})
    for key in overrides:
        section, _, rest = key.partition(".")
        if section == "space" and rest and isinstance(settings["space"], dict):
            settings["space"][rest] = given.pop(key)
        elif section in TuningConfig.model_fields:
            settings = loading.override(settings, {key: given.pop(key)})
    config = loading.validate_as(TuningConfig, settings, str(name))
    if pinned := [key for key in config.space if key in given]:
        log.info(f"Fixed by `overrides`, and so not searched: {', '.join(pinned)}.")
        space = {key: each for key, each in config.space.items() if key not in pinned}
        config = config.model_copy(update={"space": space})
    base = loading.find_config(config.base, path.parent, exclude=path.resolve())
    folder = Path(out).expanduser() if out else Path("runs", path.stem)
    plan = Plan(config, base, folder, given, vectors, code)
    _check_space(plan, str(name))
    return plan


def _check_space(plan: Plan, name: str) -> None:
    plan.trial_job({}, plan.out)
    plan.final_settings({})
    if not plan.config.space:
        raise TfbidafError(f"{name}: the space is empty. Add a line such as 'seed: [0, 1]'.")
    for key, dimension in plan.config.space.items():
        if key.partition(".")[0] == "data" or key in _EVERY_TRIAL:
            raise TfbidafError(f"{name}: {key} is the same in every trial. Take it out of 'space'.")
        for value in dimension.values_to_check:
            try:
                # Whether values fit together shows in the trial that draws them.
                with contextlib.suppress(loading.CombinationError):
                    plan.trial_job({key: value}, plan.out)
            except TfbidafError as error:
                cause = str(error).removeprefix(f"{plan.base}: ")
                raise TfbidafError(f"{name}, space: {cause}") from None
