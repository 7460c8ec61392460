"""The loop and its step, on a tiny model and with scripted scores."""

import dataclasses
import itertools
import shutil

import numpy as np
import pytest
import tensorflow as tf
from support import keepers, tiny_config

from tfbidaf import TfbidafError
from tfbidaf.data.examples import Tally
from tfbidaf.data.records import to_example
from tfbidaf.model.builder import build_model
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.training import hardware as hardware_module
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import encode
from tfbidaf.training.data.word_choice import build_vocabulary
from tfbidaf.training.loop import Loop
from tfbidaf.training.trainer import Trainer

EXAMPLES = [
    to_example({**row, "answers": row["answer"], "title": "t"}, "", 0, Tally())
    for row in keepers(39)
]


def make_loop(path, scores=None, eager_steps=0, passes=1, **changes):
    config = tiny_config(**changes)
    corpus = encode(EXAMPLES, config.text, Tally())
    vocabulary = build_vocabulary(corpus.counts(), config.vectors)
    hardware = hardware_module.choose_hardware(config.training)
    hardware = dataclasses.replace(hardware, eager_steps=eager_steps, passes=passes)
    with hardware.strategy.scope():
        model = build_model(config, vocabulary, hardware.precision)
    scores = iter(scores or itertools.count())
    path.mkdir(exist_ok=True)
    return Loop(
        config.training,
        RunFolder(path),
        Trainer(model, config.optimizer, hardware),
        BatchPlan(corpus, config),
        WordDescriber(vocabulary.words, None).table(corpus.words),
        lambda weights, step: {"f1": next(scores), "exact": 0, "total": 1},
    )


def assert_same(found, wanted, tolerance):
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], atol=tolerance, err_msg=name)


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    settings = {
        "model": {"dropout": 0.2},
        "optimizer": {"halve_every": 4, "ema_decay": 0.9, "l2": 0.01},
    }
    unbroken = make_loop(tmp_path / "a", **settings)
    unbroken.run()
    make_loop(tmp_path / "b", **settings).run(max_steps=13)
    resumed = make_loop(tmp_path / "b", **settings)
    resumed.run()
    assert (resumed.plan.steps_per_epoch, resumed.step) == (10, 20)
    assert_same(resumed.trainer.state(), unbroken.trainer.state(), 1e-6)


@pytest.mark.parametrize("recurrence", ["lstm", "gru"])
def test_steps_that_are_eager_traced_or_compiled_train_alike(tmp_path, recurrence):
    settings = {"model": {"dropout": 0.2, "recurrence": recurrence}, "optimizer": {"epsilon": 0.01}}
    compiled = make_loop(tmp_path / "a", **settings)
    compiled.run(max_steps=6)
    plain = make_loop(tmp_path / "b", eager_steps=3, **settings, training={"compile": False})
    plain.run(max_steps=6)
    assert_same(plain.trainer.state(), compiled.trainer.state(), 1e-5)


def test_the_best_score_and_the_patience_survive_a_resume(tmp_path):
    settings = {"training": {"evaluate_every": 2, "patience": 2}}
    first = make_loop(tmp_path, [60, 70], **settings)
    first.run(max_steps=4)
    resumed = make_loop(tmp_path, [65, 66, 99], **settings)
    resumed.run()
    assert resumed.step == 8
    assert (resumed.folder.best()["step"], resumed.folder.best()["f1"]) == (4, 70)
    assert_same(resumed.folder.best_weights(), first.trainer.weights(), 0)
    assert [row["f1"] for row in resumed.folder.history() if "f1" in row] == [60, 70, 65, 66]


def test_the_average_is_scored_and_kept_while_the_live_weights_train_on(tmp_path):
    loop = make_loop(
        tmp_path, optimizer={"ema_decay": 0.5, "kind": "adadelta", "learning_rate": 50}
    )
    loop.run(max_steps=15)
    before = loop.trainer.weights()
    loop.run(max_steps=16)
    live = {weight.path: weight.numpy() for weight in loop.trainer.model.trainable_weights}
    assert_same(loop.folder.best_weights(), {k: (before[k] + live[k]) / 2 for k in live}, 1e-6)
    assert not np.allclose(live["start/kernel"], loop.folder.best_weights()["start/kernel"])


def test_a_non_finite_loss_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    loop = make_loop(tmp_path, training={"checkpoint_every": 2})
    monkeypatch.setattr(
        "tfbidaf.training.schedule.learning_rate", lambda _, step, __: np.inf if step == 4 else 0.01
    )
    with pytest.raises(TfbidafError, match=r"not finite.*step 4 is kept"):
        loop.run()
    state, step = loop.folder.read_checkpoint()
    assert step == 4
    assert all(np.isfinite(array).all() for array in state.values())


def test_replicas_and_passes_train_like_one_device(tmp_path):
    # A large epsilon makes Adam's step follow the gradient's size, so that clipping shows.
    optimizer = {"clip_norm": 0.05, "epsilon": 0.01, "l2": 0.01}
    training = {"steps": 10, "batch_size": 6, "rival_share": 0.5}
    single = make_loop(tmp_path / "a", optimizer=optimizer, training=training)
    single.run()
    training["replicas"] = 2
    split = make_loop(tmp_path / "b", passes=2, optimizer=optimizer, training=training)
    split.run()
    hardware = split.trainer.hardware
    if not hardware.on_gpu:
        assert (hardware.strategy.num_replicas_in_sync, hardware.passes) == (2, 2)
    assert_same(split.trainer.weights(), single.trainer.weights(), 1e-5)


def test_loss_scaling_skips_an_overflow_and_survives_a_resume(tmp_path):
    settings = {
        "optimizer": {"clip_norm": 0.05, "epsilon": 0.01, "ema_decay": 0.5},
        "training": {"precision": "mixed_float16"},
    }
    first = make_loop(tmp_path / "half", **settings)
    first.trainer.optimizer.dynamic_scale.assign(2.0**22)
    before = first.trainer.weights()
    first.run(max_steps=1)
    assert_same(first.trainer.weights(), before, 1e-7)
    first.run(max_steps=10)
    saved = shutil.copytree(tmp_path / "half", tmp_path / "copy")
    first.run()
    resumed = make_loop(saved, **settings)
    resumed.run()
    assert_same(resumed.trainer.state(), first.trainer.state(), 1e-6)
    state = resumed.trainer.state()
    assert state["loss_scale/scale"] < 2.0**22
    # Adam's first moment averages gradients that were clipped at their true size.
    moments = [array for name, array in state.items() if name.endswith("momentum")]
    assert 0.005 < float(tf.linalg.global_norm(moments)) <= 0.05


def test_half_precision_follows_the_float32_loss(tmp_path):
    losses = []
    for precision in ("float32", "mixed_float16", "mixed_bfloat16"):
        loop = make_loop(tmp_path / precision, training={"precision": precision, "steps": 30})
        loop.run()
        losses.append([row["loss"] for row in loop.folder.history() if "loss" in row])
    assert losses[0][1] < losses[0][0]
    np.testing.assert_allclose(losses[1:], [losses[0]] * 2, rtol=0.1)
