"""Says whether, and where, two configs differ."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tfbidaf.config.loading import Settings, flatten
from tfbidaf.config.schema import Config

# Inputs are compared by content, so they may move. The others say how to run, not what.
_FREE_KEYS = {
    "start_from",
    "data.train",
    "data.dev",
    "training.checkpoint_every",
    "training.compile",
    "training.precision",
    "training.replicas",
    "training.strategy",
    "training.teacher",
}


def dotted(config: Config) -> Settings:
    return flatten(config.model_dump())


def identity(config: Config) -> Settings:
    """Returns the settings that make a run the run that it is, wherever it and its files are."""
    settings = {key: value for key, value in dotted(config).items() if key not in _FREE_KEYS}
    return settings | {"vectors.source": Path(config.vectors.source or "").name}


def with_later_keys(settings: Settings) -> Settings:
    """Adds to a stored `identity` the keys that have come since, with their defaults."""
    sections = {key.rpartition(".")[0] for key in settings}
    return {
        key: value
        for key, value in identity(Config.model_construct()).items()
        if key not in sections and key.rpartition(".")[0] not in settings
    } | settings


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, str]:
    """Maps each key of `old` that has another value in `new` to a phrase that gives both.

    A key that only `new` has is no difference: a later release may have added it.
    """
    sections = {key.rpartition(".")[0] for key in new}  # Such as one that was null before.
    now = {**dict.fromkeys(sections, "set"), **new}
    return {
        key: f"{key} was {value} and is now {now.get(key)}"
        for key, value in old.items()
        if now.get(key) != value
    }
