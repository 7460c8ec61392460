"""Trains one trial in a process of its own.

TensorFlow never frees what XLA has compiled, and fixes its devices at its first op. With a new
process, memory cannot grow from trial to trial, and running out of it ends only that trial.
"""

import contextlib
import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from tfbidaf import runtime
from tfbidaf.errors import TfbidafError
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.tuning import channel

if TYPE_CHECKING:
    from tfbidaf.training.data.preparation import Inputs


def train_apart(inputs: "Inputs", out: Path, max_steps: int | None, share: float) -> str | None:
    """Returns why the trial failed, if it did."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_train, args=(theirs, out, max_steps, share))
    process.start()
    theirs.close()
    trial = channel.ToTrial(ours)
    try:
        trial.send_inputs(inputs)
        outcome = trial.outcome()
        process.join()
    except EOFError:
        process.join()
        return _explain(process.exitcode)
    except KeyboardInterrupt:
        trial.stop()
        raise
    finally:
        process.terminate()  # If it still runs, it has nothing to save, or Ctrl-C came twice.
        process.join()
        ours.close()
    if isinstance(outcome, OSError):  # A full disk would fail every trial.
        raise outcome
    return outcome


def _explain(status: int | None) -> str:
    """Says why a process ended without a word. A negative `status` is the number of a signal."""
    if status in (-signal.SIGINT, -signal.SIGTERM):
        raise KeyboardInterrupt
    if hasattr(signal, "SIGKILL") and status == -signal.SIGKILL:
        return "The process was killed, most likely for lack of memory."
    return f"The process ended with status {status}."


def _train(parent: Connection, out: Path, max_steps: int | None, share: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent passes it on, once.
    runtime.keep_freed_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(OSError):  # Asks Linux to pick this process if memory runs out.
        Path("/proc/self/oom_score_adj").write_text("1000")
    runtime.quieten_libraries()
    runtime.import_tensorflow_for_training()
    from tfbidaf.training.hardware import choose_hardware
    from tfbidaf.training.run import train

    inputs: Inputs = channel.join_parent(parent)
    outcome: str | OSError | None = None
    try:
        hardware = choose_hardware(inputs.config.training, owns_process=True)
        with RunFolder.claim(out, inputs.config) as folder, hardware.explaining_failures():
            train(inputs, folder, hardware, max_steps, share)
    except TfbidafError as error:
        outcome = str(error).split(". ")[0].rstrip(".") + "."
    except MemoryError:
        outcome = "It ran out of memory."
    except OSError as error:
        outcome = error
    parent.send(outcome)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
