"""The training loop: steps, checkpoints, scoring and stopping."""

import contextlib
import dataclasses
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf

from tfbidaf.config.schema import TrainingConfig
from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.evaluation.scoring import Scores, summary
from tfbidaf.storage.run_folder import Arrays, RunFolder
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.batches import make_dataset
from tfbidaf.training.monitor import Monitor
from tfbidaf.training.trainer import Trainer


@dataclasses.dataclass
class Loop:
    """A checkpoint is saved before each scoring, so scores never run ahead of the checkpoint.

    Of several workers, the chief alone reads and saves checkpoints, and scores.
    """

    config: TrainingConfig
    folder: RunFolder
    trainer: Trainer
    plan: BatchPlan
    table: dict[str, np.ndarray]
    evaluate: Callable[[Arrays, int], Scores]  # Takes the weights and the step.
    step: int = 0
    saved_step: int = 0

    def run(
        self, max_steps: int | None = None, first_weights: Arrays | None = None, share: float = 1
    ) -> None:
        """Trains to the end of the schedule or to `max_steps`, from the last checkpoint if any.

        With `share`, it goes only that part of the way. `first_weights` are scored before the first
        step, and are kept unless training beats them.
        """
        hardware, workers = self.trainer.hardware, self.trainer.hardware.workers
        if workers.anyone(self.folder.started):
            state, self.step = workers.share(self.folder.read_checkpoint)
            self.trainer.restore(state)
            self.saved_step = self.step
            self.folder.rewind_history(self.step)
            log.info(f"Resuming at step {self.step:,}.")
        last = max(self.step, math.ceil(share * min(self.plan.steps, max_steps or self.plan.steps)))
        last = workers.share(lambda: ({}, last))[1]
        every = self.config.evaluate_every or self.plan.steps_per_epoch
        batches = iter(
            hardware.strategy.distribute_datasets_from_function(
                lambda context: make_dataset(
                    self.plan, self.table, self.step, hardware.passes, context
                )
            )
        )
        monitor = Monitor(self.folder, self.step, last, self.config.batch_size)
        with contextlib.closing(monitor):
            while True:
                due = self.step == last or self.step % every == 0
                if due and (self.step or first_weights) and workers.is_chief:
                    self._score(monitor, first_weights if not self.step else None)
                if workers.anyone(
                    self.step == last or (workers.is_chief and self._out_of_patience(every))
                ):
                    return
                self._train(batches, min(last, (self.step // every + 1) * every), monitor)

    def _train(self, batches: tf.data.Iterator, until: int, monitor: Monitor) -> None:
        workers = self.trainer.hardware.workers
        with _held_signals() as received:
            while self.step < until and not workers.anyone(bool(received)):
                began = time.monotonic()
                loss, rate = self.trainer.step(batches, self.step, self.plan.steps)
                if not math.isfinite(loss):
                    raise self._diverged()
                self.step += 1
                monitor.stepped(self.step, loss, rate, time.monotonic() - began)
                if self.step % self.config.checkpoint_every == 0:
                    self._save()
            self._save()
            if workers.anyone(bool(received)):
                log.info(f"Stopped at step {self.step:,}. The same command resumes from there.")
                if not received:
                    raise TfbidafError("Another worker was told to stop.")

    def _save(self) -> None:
        if self.step > self.saved_step:
            state = self.trainer.state()
            if not all(np.isfinite(array).all() for array in state.values()):
                raise self._diverged()
            if self.trainer.hardware.workers.is_chief:
                self.folder.save_checkpoint(state, self.step)
            self.saved_step = self.step

    def _score(self, monitor: Monitor, weights: Arrays | None) -> None:
        if any(row["step"] == self.step and "f1" in row for row in self.folder.history()):
            return
        weights, metric = weights or self.trainer.weights(), self.config.keep_best
        scores = self.evaluate(weights, self.step)
        is_best = metric != "last" and scores[metric] > self.folder.best().get(metric, -1)
        if not self.step:  # A folder that has weights resumes from its checkpoint.
            self.folder.save_checkpoint(self.trainer.state(), 0)
        if is_best or metric == "last":
            self.folder.save_best(weights, {"step": self.step, **scores})
        monitor.log(self.step, scores)
        remark = ", the best so far" if is_best and self.step else ""
        log.info(f"Step {self.step:,}: {summary(scores)}{remark}.")

    def _out_of_patience(self, every: int) -> bool:
        patience = self.config.patience
        waited = self.step // every - self.folder.best().get("step", 0) // every
        if patience and waited >= patience:
            log.info(f"Stopping early: no gain in {patience} scorings.")
            return True
        return False

    def _diverged(self) -> TfbidafError:
        kept = f"The checkpoint of step {self.saved_step:,} is kept. " if self.saved_step else ""
        return TfbidafError(
            f"The loss or the weights are not finite after step {self.step:,}. {kept}"
            "Lower optimizer.learning_rate in a new run, or set training.precision to float32."
        )


@contextlib.contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Lists Ctrl-C and SIGTERM, and delivers them when the block ends. A second acts at once."""
    received: list[int] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    previous = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def hold(number: int, frame: object) -> None:
        received.append(number)
        restore()

    for number, handler in previous.items():
        if handler != signal.SIG_IGN:
            signal.signal(number, hold)
    try:
        yield received
    finally:
        restore()
    if received:
        signal.raise_signal(received[0])
