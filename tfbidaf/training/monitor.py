"""Shows progress, and logs it to the history file and to TensorBoard."""

import time
from collections.abc import Mapping

import tensorflow as tf

from tfbidaf.console import progress
from tfbidaf.storage.run_folder import RunFolder

_STEPS_PER_ROW = 25


class Monitor:
    def __init__(self, folder: RunFolder, first_step: int, last_step: int, batch_size: int) -> None:
        self.folder = folder
        self.batch_size = batch_size
        self.earlier = max((row["seconds"] for row in folder.history()), default=0.0)
        self.began = time.monotonic()
        self.losses: list[float] = []
        self.busy = 0.0
        self.writer = tf.summary.create_file_writer(str(folder.path / "tensorboard"))
        self.bar = progress(
            "Training", initial=first_step, total=last_step, unit="step", smoothing=0.02, leave=True
        )

    def stepped(self, step: int, loss: float, rate: float, seconds: float) -> None:
        self.losses.append(loss)
        self.busy += seconds
        mean = sum(self.losses) / len(self.losses)
        speed = len(self.losses) * self.batch_size / self.busy
        self.bar.set_postfix_str(f"loss {mean:.3f}, {speed:.0f} examples/s", refresh=False)
        self.bar.update()
        if step % _STEPS_PER_ROW == 0 or step == self.bar.total:
            self.log(step, {"loss": mean, "learning_rate": rate, "examples_per_second": speed})
            self.losses, self.busy = [], 0.0

    def log(self, step: int, values: Mapping[str, float]) -> None:
        seconds = round(self.earlier + time.monotonic() - self.began, 1)
        self.folder.append_history({"step": step, "seconds": seconds, **values})
        with self.writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
        self.writer.flush()

    def close(self) -> None:
        self.bar.close()
        self.writer.close()
