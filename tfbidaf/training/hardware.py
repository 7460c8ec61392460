"""Chooses devices, threads and precision, and whether a run is worth compiling."""

import contextlib
import dataclasses
import math
import os
from collections.abc import Iterator
from typing import Self

import tensorflow as tf

from tfbidaf import runtime
from tfbidaf.config.schema import TrainingConfig
from tfbidaf.console import counted, log
from tfbidaf.errors import TfbidafError
from tfbidaf.training import processor
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.distributed.cluster import find_place
from tfbidaf.training.distributed.workers import Workers

_LEAST_ROWS_PER_CORE = 8
_ROWS_TIMES_UNITS_PER_PASS = 10_000  # More takes more memory, and is no faster.
_MOST_CPU_REPLICAS = 4  # Each compiles its own copy of the step.
# Work is counted as padded tokens times the square of the hidden size.
_WORK_THAT_REPAYS_COMPILING = 4e9
_WORK_BEFORE_TRACING = 2e8
_MOST_STEPS_BEFORE_TRACING = 8  # Together they lose about the time that tracing takes.
_ONEDNN = "--xla_cpu_use_onednn=true --xla_cpu_experimental_onednn_custom_call=true"
_WIDE_VECTORS = "--xla_cpu_prefer_vector_width=512"


@dataclasses.dataclass(frozen=True)
class Hardware:
    """How a run's steps are computed.

    Attributes:
        compiles: Whether XLA compiles the step, with the fused recurrence.
        passes: How many parts a replica cuts its share of a batch into, to bound memory.
        eager_steps: How many of the run's first steps go op by op, which needs no preparation.
    """

    strategy: tf.distribute.Strategy
    device: str
    on_gpu: bool
    precision: str
    workers: Workers
    compiles: bool
    passes: int = 1
    eager_steps: int = 0

    @property
    def description(self) -> str:
        replicas = counted(self.strategy.num_replicas_in_sync, "replica")
        if not self.workers.alone:
            replicas += f" on {self.workers.count} workers"
        kind = "GPU" if self.on_gpu else "CPU"
        return f"{kind} ({self.device}), {replicas}, precision {self.precision}"

    def fitted_to(self, plan: BatchPlan, config: TrainingConfig, hidden_size: int) -> Self:
        """It goes by the whole schedule, so that a resumed run computes as an unbroken one does."""
        if self.on_gpu:
            return self
        passes = math.ceil(config.batch_size * hidden_size / _ROWS_TIMES_UNITS_PER_PASS)
        if not self.workers.alone:
            return dataclasses.replace(self, passes=passes)
        work = config.batch_size * plan.buckets.mean() * hidden_size**2
        eager_steps = min(_MOST_STEPS_BEFORE_TRACING, int(_WORK_BEFORE_TRACING / work))
        if plan.steps <= 2 * eager_steps:  # Too few would be left to repay the tracing.
            eager_steps = plan.steps
        is_short = work * plan.steps < _WORK_THAT_REPAYS_COMPILING
        fitted = dataclasses.replace(self, passes=passes, eager_steps=eager_steps)
        if is_short and config.compile == "auto":
            fitted = dataclasses.replace(fitted, compiles=False)
        if is_short and config.replicas == "auto":  # Each replica would be traced.
            fitted = dataclasses.replace(fitted, strategy=tf.distribute.get_strategy())
        return fitted

    @contextlib.contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except tf.errors.ResourceExhaustedError:
            raise TfbidafError(
                "The device ran out of memory. Lower training.batch_size or model.hidden_size."
            ) from None
        except tf.errors.OpError as error:
            if self.workers.alone:
                raise
            raise TfbidafError(
                f"A step failed, most likely because a worker has died: {error.message:.300}\n"
                "Start the same command on every machine again, and the run resumes."
            ) from None


def choose_hardware(config: TrainingConfig, owns_process: bool = False) -> Hardware:
    """Call it before TensorFlow runs its first op: after that, a CPU stays one device.

    Only with `owns_process`, or to give the replicas that the config asks for, does it change
    TensorFlow's settings.
    """
    gpus, place = tf.config.list_physical_devices("GPU"), find_place(config)
    if config.compile is True and not tf.test.is_built_with_xla():
        raise TfbidafError("This TensorFlow has no XLA. Set training.compile to auto.")
    compiles = not gpus and bool(config.compile) and tf.test.is_built_with_xla()
    if gpus:
        details = tf.config.experimental.get_device_details(gpus[0])
        name, best = details.get("device_name", "GPU"), gpu_precision(details)
    else:
        has_flags = _has_onednn_flags() and (owns_process or _ONEDNN in os.getenv("XLA_FLAGS", ""))
        is_faster = compiles and has_flags and processor.has_bfloat16()
        name, best = processor.name(), "mixed_bfloat16" if is_faster else "float32"
    if not gpus and place.workers == 1 and (owns_process or config.replicas not in ("auto", 1)):
        _split_processor(config)
    strategy = _join_cluster() if place.workers > 1 else _mirror(config, bool(gpus))
    workers = Workers(strategy, place)
    wanted = best if config.precision == "auto" else config.precision
    precision = workers.share(lambda: ({}, wanted))[1]
    if compiles and owns_process:
        set_compiler_flags(precision)
    return Hardware(strategy, name, bool(gpus), precision, workers, compiles)


def gpu_precision(details: dict[str, tuple[int, int]]) -> str:
    """cuDNN's recurrences are native in float16 alone: TensorFlow casts bfloat16 to float32."""
    has_tensor_cores = details.get("compute_capability", (0, 0)) >= (7, 0)
    return "mixed_float16" if has_tensor_cores else "float32"


def _mirror(config: TrainingConfig, on_gpu: bool) -> tf.distribute.Strategy:
    devices = tf.config.list_logical_devices("GPU" if on_gpu else "CPU")
    if config.replicas != "auto":
        devices = devices[: config.replicas]
    if len(devices) == 1:
        return tf.distribute.get_strategy()
    reduction = None if on_gpu else tf.distribute.ReductionToOneDevice()
    return tf.distribute.MirroredStrategy([device.name for device in devices], reduction)


def _join_cluster() -> tf.distribute.Strategy:
    """Each worker brings all its GPUs, or else its whole CPU as one replica."""
    log.info("Waiting for the other workers of TF_CONFIG.")
    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except (RuntimeError, ValueError, tf.errors.OpError) as error:
        raise TfbidafError(
            f"Cannot join the cluster of TF_CONFIG: {str(error).splitlines()[0]} Each worker "
            "needs a free port, and a process that has not used TensorFlow yet."
        ) from None


def _has_onednn_flags() -> bool:
    """The flags are experimental, and XLA ends the process on a flag that it does not know."""
    return tf.__version__.startswith("2.22.")


def set_compiler_flags(precision: str) -> None:
    """Without oneDNN, XLA's bfloat16 products are slower than its float32 ones."""
    use_onednn = precision == "mixed_bfloat16" and _has_onednn_flags()
    os.environ.setdefault("XLA_FLAGS", _ONEDNN if use_onednn else _WIDE_VECTORS)


def _split_processor(config: TrainingConfig) -> None:
    """One replica for each core beats sharing each small op of a recurrence between cores."""
    cores = runtime.cores()
    replicas = config.replicas
    if replicas == "auto":
        replicas = max(1, min(cores, _MOST_CPU_REPLICAS, config.batch_size // _LEAST_ROWS_PER_CORE))
    # TensorFlow may have started in this process, and its devices are then fixed.
    with contextlib.suppress(RuntimeError):
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0],
            [tf.config.LogicalDeviceConfiguration()] * replicas,
        )
        tf.config.threading.set_intra_op_parallelism_threads(max(1, cores // replicas))
        tf.config.threading.set_inter_op_parallelism_threads(max(cores, replicas))
        # Gives each logical device its own threads. On one shared pool, the replicas take turns.
        os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "1")
