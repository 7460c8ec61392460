"""Lets Keras Tuner choose the trials, and trains them with the ordinary training code."""

import contextlib
import io
import json
import shutil
import time
from collections.abc import Iterator
from typing import Any

import keras_tuner
import tensorflow as tf
from keras_tuner.errors import FailedTrialError, FatalError

from tfbidaf.console import say
from tfbidaf.errors import TfbidafError
from tfbidaf.search.folder import Result, SearchFolder
from tfbidaf.search.plan import Dimension, Plan
from tfbidaf.search.summary import describe
from tfbidaf.search.trial import train_apart
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.inputs import Preparer

_FACTOR = 3  # Each rung of Hyperband trains this many times as long as the one below.


class Trials:
    """Takes the place of a Keras Tuner's `fit` of a hypermodel."""

    plan: Plan
    folder: SearchFolder
    preparer: Preparer
    max_steps: int | None
    is_worker: bool

    def run_trial(self, trial: keras_tuner.engine.trial.Trial, **_: Any) -> float:
        drawn, began = trial.hyperparameters.values, time.monotonic()
        values = {key: _decode(each, drawn[key]) for key, each in self.plan.config.space.items()}
        say(f"\nTrial {trial.trial_id}: {describe(values)}")
        try:
            failure = self._train(trial.trial_id, values, drawn)
        except Exception as error:  # Keras Tuner would go on to the next trial, and the next.
            raise FatalError from error
        scores = {} if failure else RunFolder(self.folder.run_folder(trial.trial_id)).best()
        seconds = round(time.monotonic() - began, 1)
        self.folder.save(Result(trial.trial_id, values, scores, seconds, failure))
        if failure:
            say(f"Trial {trial.trial_id} failed. {failure}")
            raise FailedTrialError(failure)
        return scores["f1"]

    def _train(self, trial: str, values: dict[str, Any], drawn: dict[str, Any]) -> str | None:
        out = self.folder.run_folder(trial)
        try:
            job = self.plan.trial_job(values, out)
        except TfbidafError as error:
            return str(error).removeprefix(f"{self.plan.base}: ")
        if (earlier := drawn.get("tuner/trial_id")) and not out.exists():
            partial = out.with_suffix(".partial")
            shutil.copytree(self.folder.run_folder(earlier), partial, dirs_exist_ok=True)
            partial.rename(out)
        full = _FACTOR ** (self.plan.config.rungs - 1)
        inputs = self.preparer.prepare(job, RunFolder(out))
        return train_apart(inputs, out, self.max_steps, drawn.get("tuner/epochs", full) / full)

    def pre_create_trial(self) -> None:
        if self.is_worker:
            time.sleep(1)  # A worker with nothing to do asks again at once.


class RandomSearch(Trials, keras_tuner.RandomSearch):
    pass


class Hyperband(Trials, keras_tuner.Hyperband):
    pass


class BayesianSearch(Trials, keras_tuner.BayesianOptimization):
    pass


def search(
    plan: Plan, folder: SearchFolder, preparer: Preparer, max_steps: int | None, is_worker: bool
) -> None:
    """Runs, or as a chief hands out, trials until there are as many as the plan asks for."""
    config = plan.config
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        "random": (RandomSearch, {}),
        "bayesian": (BayesianSearch, {"num_initial_points": len(config.space) + 1}),
        "hyperband": (
            Hyperband,
            {
                "max_epochs": _FACTOR ** (config.rungs - 1),
                "factor": _FACTOR,
                "hyperband_iterations": None,  # The number of trials ends it.
            },
        ),
    }
    kind, options = kinds[config.method]
    space = keras_tuner.HyperParameters()
    for key, dimension in config.space.items():
        _declare(space, key, dimension)
    with _plain_errors(), contextlib.redirect_stdout(io.StringIO()):
        tuner = kind(
            objective=keras_tuner.Objective("f1", "max"),
            hyperparameters=space,
            seed=plan.trial_job({}, plan.out).config.seed + 1,  # It takes 0 for no seed.
            max_consecutive_failed_trials=config.trials + 1_000_000,
            directory=folder.path,
            project_name="tuner",
            **options,
        )
        tuner.plan, tuner.folder, tuner.preparer = plan, folder, preparer
        tuner.max_steps, tuner.is_worker = max_steps, is_worker
        if not is_worker:
            tuner.oracle.max_trials = config.trials
        tuner.save()  # Or a search that is killed in its first trial would start again.
        tuner.search(verbose=0)
        tuner.save()  # Or a chief's last trial would still count as running.


def leave_gpus_to_trials() -> None:
    tf.config.set_visible_devices([], "GPU")


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except FatalError as error:
        raise error.__cause__ or error from None


def _declare(space: keras_tuner.HyperParameters, key: str, dimension: Dimension) -> None:
    if dimension.choice:  # As JSON, since Keras Tuner takes only numbers or text, of one type.
        space.Choice(key, list(dict.fromkeys(map(json.dumps, dimension.choice))))
    elif dimension.integer:
        space.Int(key, *dimension.integer, step=dimension.step)
    else:
        space.Float(key, *dimension.ends, sampling="log" if dimension.log else "linear")


def _decode(dimension: Dimension, drawn: Any) -> Any:
    if dimension.choice:
        return json.loads(drawn)
    if dimension.integer:
        return int(drawn)
    return min(max(float(f"{drawn:.3g}"), dimension.ends[0]), dimension.ends[1])
