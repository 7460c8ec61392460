"""Finds a config, applies what it extends and what overrides it, and checks the result."""

import difflib
import functools
import os
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pydantic

from tfbidaf.config.schema import Config, Section
from tfbidaf.config.yaml_file import read_yaml
from tfbidaf.errors import TfbidafError

Settings = dict[str, Any]
AnySection = typing.TypeVar("AnySection", bound=Section)


class CombinationError(TfbidafError):
    """Each setting is allowed, but they make no sense together."""


def shipped_folder() -> Path:
    """`configs/` lies inside an installed package, and beside the package in a checkout."""
    package = Path(__file__).parents[1]
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"


def load_config(name: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> Config:
    return validate(read_settings(name, overrides), str(name))


def read_settings(
    name: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
) -> Settings:
    """Returns what the files and the dotted `overrides` state, with no defaults filled in."""
    return override(_read_chain(find_config(os.fspath(name), Path()), ()), overrides or {})


def override(settings: Settings, dotted: Mapping[str, Any]) -> Settings:
    for key, value in dotted.items():
        nested = functools.reduce(lambda inner, part: {part: inner}, key.split(".")[::-1], value)
        settings = merge(settings, nested)
    return settings


def merge(base: Settings, changes: Settings) -> Settings:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_sections else value
    return merged


def validate(settings: Settings, name: str) -> Config:
    return validate_as(Config, settings, name)


def changed(config: Config, dotted: Mapping[str, Any]) -> Config:
    return validate(override(config.model_dump(), dotted), "The config").using(config.code)


def validate_as(kind: type[AnySection], settings: Settings, name: str) -> AnySection:
    try:
        return kind.model_validate(settings)
    except pydantic.ValidationError as error:
        problems = dict.fromkeys(_describe(problem, kind) for problem in error.errors()[:10])
        combined = all(problem["type"] == "value_error" for problem in error.errors())
        message = f"{name}: " + "\n  ".join(problems)
        raise (CombinationError if combined else TfbidafError)(message) from None


def flatten(settings: Settings, prefix: str = "") -> Settings:
    """Returns the settings under dotted keys. A layer's `options` are one value."""
    flat: Settings = {}
    for key, value in settings.items():
        is_section = isinstance(value, dict) and key != "options"
        flat |= flatten(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat


def find_config(name: str, folder: Path, exclude: Path | None = None) -> Path:
    shipped = shipped_folder()
    for path in (folder / Path(name).expanduser(), shipped / name, shipped / f"{name}.yaml"):
        if path.is_file() and path.resolve() != exclude:
            return path
    names = sorted(path.name for path in shipped.glob("*.yaml"))
    close = difflib.get_close_matches(name.lower(), names, 3, 0.7)
    others = close or [each for each in names if not each.startswith(("bl-", "fiore-"))]
    raise TfbidafError(
        f"There is no config '{name}'. Give a path, or one of those in {shipped}, "
        f"such as {', '.join(others)}."
    )


def _read_chain(path: Path, children: tuple[Path, ...]) -> Settings:
    if path.resolve() in children:
        raise TfbidafError(f"{path} extends itself through {children[-1]}. Remove one 'extends'.")
    settings = read_yaml(path)
    if "space" in settings:
        raise TfbidafError(f"{path} describes a search. Run it with tfbidaf-tune.")
    settings.pop("row", None)  # It says which row of a report this file is, and is not inherited.
    parent = settings.pop("extends", None)
    if parent is None:
        return settings
    # A user's own best.yaml may extend the shipped one.
    found = find_config(str(parent), path.parent, exclude=path.resolve())
    return merge(_read_chain(found, (*children, path.resolve())), settings)


def _keys(section: type[Section], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        for kind in (field.annotation, *typing.get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from _keys(kind, f"{prefix}{name}.")


def _describe(problem: Mapping[str, Any], kind: type[Section]) -> str:
    key, known = ".".join(map(str, problem["loc"])), ["extends", *_keys(kind)]
    if key == "code":
        return "a config cannot name a file to run. Pass it with `code`."
    if problem["type"] == "extra_forbidden":

        def likeness(other: str) -> float:
            pairs = [(key, other), (key.rpartition(".")[2], other.rpartition(".")[2])]
            return sum(difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs)

        return f"unknown key '{key}'. Did you mean '{max(known, key=likeness)}'?"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}.".removeprefix(": ")
    if problem["type"] == "missing":
        return f"{key} is missing."
    while "." in key and key not in known:  # Pydantic appends the member of a union.
        key = key.rpartition(".")[0]
    expected = "should be a section of keys" if problem["type"] == "model_type" else problem["msg"]
    return f"{key} {expected.removeprefix('Input ')}, not {problem['input']!r:.80}."
