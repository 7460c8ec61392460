import json
import types

import numpy as np
import pytest
from support import TINY, keepers, run_python, write_json

from tfbidaf import TfbidafError
from tfbidaf.config.loading import load_config
from tfbidaf.training.hardware import choose_hardware, gpu_precision


def fitted(steps, size=64, **changes):
    config = load_config("fast.yaml", changes)
    plan = types.SimpleNamespace(buckets=np.array([160]), steps=steps)
    return choose_hardware(config.training).fitted_to(plan, config.training, size)


def test_only_a_long_run_is_compiled_and_split():
    short, long = fitted(8), fitted(8000)
    assert (short.compiles, short.strategy.num_replicas_in_sync) == (False, 1)
    assert (long.compiles, long.strategy.num_replicas_in_sync) == (True, 2)
    assert short.eager_steps == 8 > long.eager_steps > 0
    assert fitted(8, **{"training.compile": True}).compiles
    assert not fitted(8000, **{"training.compile": False}).compiles


def test_a_wide_model_takes_its_batch_in_parts():
    assert [fitted(8000, size).passes for size in (64, 330, 500)] == [1, 2, 3]


def test_a_tensorflow_without_xla_still_trains(monkeypatch):
    monkeypatch.setattr("tensorflow.test.is_built_with_xla", lambda: False)
    assert not fitted(8000).compiles
    with pytest.raises(TfbidafError, match="no XLA"):
        fitted(8000, **{"training.compile": True})


def test_a_gpu_gets_the_precision_that_cudnn_runs_natively():
    chosen = [gpu_precision({"compute_capability": (major, 0)}) for major in (6, 7, 9)]
    assert chosen == ["float32", "mixed_float16", "mixed_float16"]


def test_training_from_python_prints_nothing_and_leaves_the_process_as_it_was(tmp_path):
    code = """
import json, logging, os, random, signal, sys
import keras, numpy as np, tensorflow as tf, tfbidaf
from tfbidaf import console, runtime
runtime.keep_freed_memory, console._QUIET_SECONDS = None, 1e9
def state():
    return (dict(os.environ), random.getstate(), np.random.get_state()[1].tolist(),
        signal.getsignal(signal.SIGINT), keras.config.dtype_policy().name,
        tf.config.threading.get_intra_op_parallelism_threads(), len(tf.config.list_logical_devices()))
before, sys.stderr = state(), sys.stdout
tfbidaf.train(sys.argv[1], train=sys.argv[2], out=sys.argv[3], overrides={"training.replicas": "auto"})
print(json.dumps(state() == before))
"""  # noqa: E501
    files = write_json(tmp_path / "tiny.yaml", TINY), write_json(tmp_path / "d.json", keepers(8))
    assert json.loads(run_python(code, *files, tmp_path / "run", env={"HOME": str(tmp_path)}))
