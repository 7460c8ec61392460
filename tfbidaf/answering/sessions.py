"""Opens and runs a graph in ONNX Runtime, from any thread and after `fork`."""

import ctypes
import os
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from tfbidaf import runtime
from tfbidaf.answering.batching import cores_are_taken

# It reports its use to Microsoft, and keeps a device id, unless this is set while it starts.
with runtime.environment(ORT_DISABLE_TELEMETRY="1"):
    import onnxruntime

_FATAL = 4  # Its other messages also arrive as exceptions.


class Sessions:
    """A lone call shares its products between cores. Batches side by side each take one.

    Args:
        files: The content of each external file that the graph refers to, as bytes.
        spins: Whether its threads stay busy for a moment after a call. That starts the next call
            sooner, but takes the cores from any other graph that runs in between.
    """

    def __init__(
        self, graph: bytes, files: Mapping[str, np.ndarray], most_threads: int, spins: bool = False
    ) -> None:
        self._spins = spins
        self._graph = graph
        self._files = files
        self._threads = min(runtime.cores(), most_threads)
        self._open_ones: dict[int, Any] = {}
        _all.add(self)
        session = self._session(self._threads)
        self._inputs = [each.name for each in session.get_inputs()]
        self._outputs = [each.name for each in session.get_outputs()]

    def __call__(self, inputs: Mapping[str, np.ndarray | None]) -> dict[str, np.ndarray]:
        session = self._session(1 if cores_are_taken() else self._threads)
        outputs = session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))

    def abandon(self) -> None:
        """For the child of a `fork`, which has the sessions' locks but none of their threads."""
        for session in self._open_ones.values():
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))  # Closing it would wait for them.
        self._open_ones = {}

    def _session(self, threads: int) -> Any:
        return self._open_ones.get(threads) or self._open_ones.setdefault(
            threads, self._open(threads)
        )

    def _open(self, threads: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It would keep a plan for each shape that it has seen.
        options.log_severity_level = _FATAL
        options.add_session_config_entry("session.force_spinning_stop", "0" if self._spins else "1")
        for name, content in self._files.items():
            options.add_external_initializers_from_files_in_memory(
                [name], [content], [content.size]
            )
        return onnxruntime.InferenceSession(
            self._graph,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is the slower.
        )


_all: weakref.WeakSet[Sessions] = weakref.WeakSet()


def _after_fork() -> None:
    for sessions in _all:
        sessions.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
