"""Turns a config and its overrides into the settings and the folder of a run."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tfbidaf.config.code import with_code
from tfbidaf.config.comparison import differences, dotted
from tfbidaf.config.loading import changed, load_config, merge, override, read_settings, validate
from tfbidaf.config.schema import Config
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name, models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training import settling

_DROPS_VERIFIER = ("verifier", "never")


@dataclasses.dataclass(frozen=True)
class Job:
    config: Config
    out: Path
    start_from: Path | None = None
    vectors: Name | None = None  # As the user gave them, which a bundled `start_from` needs.
    open_keys: frozenset[str] = frozenset()  # Those that the training data has yet to settle.


def define_job(
    config: Name,
    *,
    train: Name | None = None,
    dev: Name | None = None,
    vectors: Name | None = None,
    start_from: Name | None = None,
    code: Name | None = None,
    out: Name | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Job:
    sources = {
        "data.train": train,
        "data.dev": dev,
        "vectors.source": vectors,
        "start_from": start_from,
    }
    given = {key: os.fspath(value) for key, value in sources.items() if value is not None}
    settings = read_settings(config, {**(overrides or {}), **given})
    folder = Path(out).expanduser() if out else Path("runs", Path(config).stem)
    source = models.find_model(str(settings["start_from"])) if settings.get("start_from") else None
    run = RunFolder(folder)
    resumes = run.started and (folder / models.MANIFEST).exists()
    if source:
        if resumes and run.is_of_first_release:
            source = models.as_in_first_release(source)
        if folder.resolve() == source.resolve():
            raise TfbidafError("`out` is the model to start from. Choose another `out`.")
        if models.member_folders(source) != [source]:
            raise TfbidafError("`start_from` is an ensemble. Name one of its numbered folders.")
        models.require_recipe(source)
        resolved = _inherit(load_config(source / models.CONFIG), settings, str(config))
    else:
        resolved = validate(settings, str(config))
        if "model" not in settings:
            raise TfbidafError(
                f"{config} describes no model. To adapt a trained one, add `start_from='squad1'`. "
                "To train from scratch, extend fast.yaml or best.yaml."
            )
    if not resolved.data.train:
        raise TfbidafError(f"{config} names no training data. Pass it with `train`.")
    if resolved.training.borrowed_questions and not resolved.training.teacher:
        raise TfbidafError("training.borrowed_questions have no labels: name a training.teacher.")
    if (name := resolved.vectors.source) and (path := Path(name).expanduser()).exists():
        # Fine-tuning reads the file again, perhaps from another folder.
        resolved = changed(resolved, {"vectors.source": str(path.absolute())})
    resolved = with_code(resolved, code)
    keys = settling.open_keys(resolved, settings)
    if resumes:
        resumed = settling.settle_like(resolved, keys.union(run.earlier_defaults()), run.config())
        return Job(resumed, folder, source, vectors)
    return Job(resolved, folder, source, vectors, keys)


def _inherit(source: Config, settings: dict[str, Any], name: str) -> Config:
    """Takes the model and its way of reading text from `source`, and the rest from `settings`."""
    inherited = settling.inheritance(source)
    config = validate(merge(override({}, inherited), settings), name)
    changes = differences(inherited, dotted(config))
    if fixed := [phrase for key, phrase in changes.items() if _shapes(key, source, config)]:
        raise TfbidafError(
            f"`start_from` keeps the model's shape, but {'; '.join(fixed[:3])}. "
            "Use finetune.yaml, or a config that leaves those keys out."
        )
    return config


def _shapes(key: str, source: Config, config: Config) -> bool:
    """Whether a change of `key` would leave weights of `source` without a place, unasked."""
    if key == "vectors.source":
        return not (source.vectors.source and config.vectors.source)
    if key == "model.output.no_answer":
        return (source.model.output.no_answer, config.model.output.no_answer) != _DROPS_VERIFIER
    if key in ("text.context_tokens", "text.question_tokens"):
        return source.model.attention.full == "linear"  # Its map has a weight for each position.
    return not key.startswith(("text.", "model.dropout", "model.embedding.contextual.int8"))
