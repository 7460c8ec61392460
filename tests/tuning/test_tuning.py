"""The search: its logic with scripted trials, and then with real processes."""

import contextlib
import json
import multiprocessing.process
import shutil
import signal
import threading
import time
from pathlib import Path

import matplotlib.image
import psutil
import pytest
from support import (
    TINY,
    finish,
    free_ports,
    keepers,
    started,
    train_here,
    wait_until,
    write_encoder,
    write_json,
)

import tfbidaf
from tfbidaf.cli import tune
from tfbidaf.config.loading import load_config
from tfbidaf.storage.models import read_model
from tfbidaf.storage.run_folder import CHECKPOINT, RunFolder
from tfbidaf.training.data import splits, word_choice
from tfbidaf.tuning import cluster, trial
from tfbidaf.tuning.folder import TuningFolder
from tfbidaf.tuning.plan import read_plan

SPACE = {
    "optimizer.learning_rate": {"log": [0.001, 0.1]},
    "model": {"dropout": {"linear": [0, 0.3]}, "hidden_size": {"integer": [2, 8], "step": 2}},
    "optimizer.halve_every": [None, 5],
}


@pytest.fixture
def flags(tmp_path):
    """Gives the arguments of a search around the tiny model."""

    def flags(space=SPACE, **settings):
        base = write_json(tmp_path / "tiny.yaml", TINY).name
        config = write_json(tmp_path / "mine.yaml", {"base": base, "space": space, **settings})
        data = write_json(tmp_path / "data.json", keepers(20))
        return [f"--config={config}", f"--train={data}", f"--out={tmp_path / 'search'}"]

    return flags


@pytest.fixture
def folder(tmp_path):
    return TuningFolder(tmp_path / "search")


@pytest.fixture
def scripted(monkeypatch):
    """Lists each trial's config, share and first step. Its F1 is 10 + 15 h, and h = 7 fails."""
    trials = []

    def pretend(inputs, out, max_steps, share):
        folder, hidden = RunFolder(out), inputs.config.model.hidden_size
        trials.append((inputs.config, share, folder.best().get("step", 0)))
        if hidden == 7:
            return "It ran out of memory."
        out.mkdir(parents=True, exist_ok=True)
        folder.create(inputs.config, inputs.vocabulary, inputs.digest, {})
        folder.save_best({}, {"step": round(share * 9), "f1": 10 + 15 * hidden, "exact": 1})

    monkeypatch.setattr("tfbidaf.tuning.tuner.train_apart", pretend)
    monkeypatch.setattr("tfbidaf.tuning.tuner.leave_gpus_to_trials", lambda: None)
    return trials


def test_the_shipped_search_covers_the_reports_settings():
    keys = {"optimizer.learning_rate", "model.dropout", "model.hidden_size", "optimizer.l2"}
    assert read_plan("search.yaml", None, None, {}).config.space.keys() == keys


def test_a_search_prepares_once_resumes_and_names_its_winner(
    flags, folder, scripted, tmp_path, monkeypatch, capsys
):
    reads = []
    for module, name in ((splits, "read_examples"), (word_choice, "read_vectors")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real: reads.append(real) or real(*a))
    (tmp_path / "vectors.txt").write_text("mira 1 0\n")
    arguments = [*flags(trial={"training": {"steps": 9}}), "--dev=never-read.json"]
    arguments.append(f"--vectors={tmp_path / 'vectors.txt'}")
    assert tune.main([*arguments, "--trials=3"]) == 0
    assert (len(scripted), len(reads)) == (3, 2)
    capsys.readouterr()
    assert tune.main([*arguments, "--trials=5"]) == 0
    assert len({config.optimizer.learning_rate for config, *_ in scripted}) == len(scripted) == 5
    assert {(c.data.dev, c.training.steps) for c, *_ in scripted} == {(None, 9)}

    lines = capsys.readouterr().out.splitlines()
    scores = [float(line.split()[2]) for line in lines[2:]]
    assert scores == sorted((10 + 15 * c.model.hidden_size for c, *_ in scripted), reverse=True)
    best = load_config(folder.path / "best.yaml")
    assert (10 + 15 * best.model.hidden_size, best.training.steps) == (scores[0], 20)
    assert best.data.dev == "never-read.json"
    assert (folder.path / "scores.png").read_bytes().startswith(b"\x89PNG")
    logs = [path.read_bytes() for path in folder.path.glob("tensorboard/*/events.*")]
    assert [b"_hparams_" in each and b"model.dropout" in each for each in logs] == [True] * 5

    other = write_json(tmp_path / "other.json", keepers(21))
    for change, cause in ((f"--train={other}", "the data"), ("--set=space.seed=[1,2]", "space")):
        assert tune.main([*arguments, change]) == 1
        assert f"differs in {cause}" in capsys.readouterr().err


def test_failures_do_not_end_a_search_and_a_small_space_does(flags, folder, scripted, capsys):
    space = {"model.hidden_size": [2, 3, 7], "model.modeling.self_attention": [False, True]}
    assert tune.main([*flags(space), "--trials=10"]) == 0
    printed, messages = capsys.readouterr()
    assert "Stopped after 6 trials: the space has no untried point" in messages
    assert [result.scores.get("f1") for result in folder.results()] == [55, 40, *[None] * 4]
    assert "out of memory" in printed
    assert "attention.project" in printed


def test_a_long_key_fits_in_the_plot(flags, folder, scripted, tmp_path):
    space = {"model.embedding.contextual.adapter_rank": [0, 2]}
    assert tune.main([*flags(space), f"--vectors={write_encoder(tmp_path / 'encoder')}"]) == 0
    beside_the_label = matplotlib.image.imread(folder.path / "scores.png")[-25:, -15:]
    assert (beside_the_label == 1).all()


def test_a_mistyped_file_does_not_spoil_the_folder(flags, scripted):
    assert tune.main([*flags(trials=1), "--vectors=absent.txt"]) == 1
    assert tune.main(flags(trials=1)) == 0


def test_a_search_goes_on_under_another_id(flags, scripted, monkeypatch):
    assert tune.main(flags(trials=2)) == 0
    monkeypatch.setattr("tfbidaf.tuning.cluster.is_worker", lambda: False)
    monkeypatch.setenv("KERASTUNER_TUNER_ID", "other")
    assert tune.main(flags(trials=3)) == 0
    assert len(scripted) == 3


def test_hyperband_trains_its_best_trial_on(flags, scripted):
    assert tune.main(flags(method="Hyperband", trials=7)) == 0
    first_rung = [config for config, share, _ in scripted[:3] if share == pytest.approx(1 / 3)]
    assert len(first_rung) == 3
    config, share, step = scripted[3]
    assert (share, step) == (1, 3)
    assert config == max(first_rung, key=lambda each: each.model.hidden_size)
    assert len(scripted) == 7


def test_hyperband_says_when_its_trials_are_too_few_to_move_up(flags, scripted, capsys):
    assert tune.main(flags(method="hyperband", trials=2)) == 0
    assert "the first rung takes 3. Raise --trials." in capsys.readouterr().err


def test_a_folder_named_like_a_pattern_resumes(flags, scripted, tmp_path):
    for trials in (1, 2):
        assert tune.main([*flags(trials=trials), f"--out={tmp_path / 'a[1]'}"]) == 0
    assert len({config.optimizer.learning_rate for config, *_ in scripted}) == len(scripted) == 2


def test_a_full_disk_ends_the_search(flags, scripted, monkeypatch, capsys):
    def fail(*_):
        raise OSError("No space left")

    monkeypatch.setattr("tfbidaf.tuning.tuner.train_apart", fail)
    assert tune.main(flags()) == 1
    assert capsys.readouterr().err.count("Trial ") == 1


def test_a_search_of_format_1_resumes_whole(folder, scripted, tmp_path, monkeypatch, capsys):
    """Version 0.1.0 wrote it: `tfbidaf-tune --config search.yaml --out search` in that folder.

    The plot, the TensorBoard logs and best.yaml are left out.
    """
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    stored = folder.results()
    weights = {path: path.read_bytes() for path in folder.path.glob("trials/*/*.safetensors")}

    def fail_or_train_on(inputs, out, max_steps, share):
        if share < 1:
            return "It ran out of memory."
        train_here(inputs, out, max_steps, share)

    monkeypatch.setattr("tfbidaf.tuning.tuner.train_apart", fail_or_train_on)
    assert tune.main(["--config=search.yaml", "--out=search", "--trials=4"]) == 0
    assert "Resuming at step 2." in capsys.readouterr().err
    results = {result.trial: result for result in folder.results()}
    assert (len(stored), len(results)) == (2, 4)
    assert [results[result.trial] for result in stored] == stored
    assert results["2"].values not in [result.values for result in stored]
    assert (results["3"].values, results["3"].failure) == (stored[0].values, None)
    assert RunFolder(folder.run_folder("3")).read_checkpoint()[1] == 6
    assert [path.read_bytes() for path in weights] == list(weights.values()) != []
    assert json.loads((folder.path / "search.json").read_text())["format_version"] == 2
    assert not list(folder.state.glob("*.json"))


def test_it_varies_an_encoders_depth_and_adapters(flags, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("tfbidaf.tuning.tuner.train_apart", train_here)
    monkeypatch.setattr("tfbidaf.tuning.tuner.leave_gpus_to_trials", lambda: None)
    space = {"model": {"embedding": {"contextual": {"layers": [1, 2], "adapter_rank": [2]}}}}
    encoder = write_encoder(tmp_path / "encoder")
    assert tune.main([*flags(space), f"--vectors={encoder}", "--max-steps=1"]) == 0
    depths = []
    for result in folder.results():
        weights = read_model(folder.run_folder(result.trial)).weights
        depths.append(sum("qkv_kernel" in name for name in weights) / 2)
    assert sorted(depths) == [1, 2]
    assert load_config(folder.path / "best.yaml").model.embedding.contextual.adapter_rank == 2


def test_a_worker_gives_up_on_a_chief_that_is_not_there(flags, scripted, monkeypatch, capsys):
    [port] = free_ports(1)
    monkeypatch.setattr(cluster, "PATIENCE", 0.1)
    with monkeypatch.context() as worker:
        place = {"TUNER_ID": "tuner0", "ORACLE_IP": "127.0.0.1", "ORACLE_PORT": str(port)}
        for name, value in place.items():
            worker.setenv(f"KERASTUNER_{name}", value)
        worker.setenv("no_proxy", "127.0.0.1")
        assert tune.main(flags(trials=1)) == 1
        assert "No chief has written to" in capsys.readouterr().err
        with monkeypatch.context() as alone:
            for name in place:
                alone.delenv(f"KERASTUNER_{name}")
            assert tune.main(flags(trials=1)) == 0
        assert tune.main(flags(trials=1)) == 1
        assert f"does not answer at 127.0.0.1:{port}" in capsys.readouterr().err


def test_a_worker_waits_for_a_chief_that_is_still_preparing(folder, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    monkeypatch.setattr(cluster, "_TICK", 0.02)
    with folder.claim(), cluster.keeping_workers_waiting(folder):
        threading.Timer(1.5, (folder.path / "search.json").touch).start()
        cluster.wait_for_chief(folder)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_bayesian_search_finds_the_end_of_a_slope(flags, folder, scripted):
    space = {"model.hidden_size": {"integer": [8, 60]}}
    assert tune.main(flags(space, method="bayesian", trials=6)) == 0
    assert folder.results()[0].values["model.hidden_size"] > 50


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"model.hiden_size": [1]}, "Did you mean 'model.hidden_size'"),
        ({"model.dropout": {"linear": [0, 2]}}, "less than 1, not 2"),
        ({"model.hidden_size": {"linear": [4, 8]}}, "integer"),
        ({"seed": {"linear": [10_000, 10_001]}}, "integer"),
        ({"optimizer.l2": {"log": [0, 1]}}, "above 0"),
        ({"seed": {"integer": [3, 1]}}, "lowest, highest"),
        ({"seed": {"min": 1, "max": 3}}, "one of integer, linear and log"),
        ({"data.holdout": [0.1, 0.2]}, "the same in every trial"),
        ({}, "space is empty"),
    ],
)
def test_a_bad_space_is_explained(flags, folder, space, message, capsys):
    assert tune.main(flags(space)) == 1
    assert message in capsys.readouterr().err
    assert not folder.path.exists()


@pytest.fixture
def like_windows(monkeypatch):
    """It has no SIGKILL, and `terminate` gives a process no time."""
    number = signal.SIGKILL
    monkeypatch.setattr(
        multiprocessing.process.BaseProcess,
        "terminate",
        lambda self: self.is_alive() and psutil.Process(self.pid).send_signal(number),
    )
    monkeypatch.delattr(signal, "SIGKILL")


def test_a_crash_is_explained_without_sigkill(like_windows):
    assert trial._explain(3) == "The process ended with status 3."


def test_ctrl_c_lets_a_trial_save_its_step_and_its_log_reaches_the_search(
    flags, folder, like_windows, monkeypatch, capsys
):
    endless = {"steps": 100_000, "evaluate_every": 100_000, "checkpoint_every": 5}
    run, done = RunFolder(folder.run_folder("0")), threading.Event()

    def press_ctrl_c():
        while not done.wait(0.02):
            if (run.path / CHECKPOINT).exists():
                return signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr("tfbidaf.tuning.tuner.leave_gpus_to_trials", lambda: None)
    with contextlib.ExitStack() as undo:
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        undo.callback(signal.signal, signal.SIGINT, previous)
        undo.callback(done.set)
        threading.Thread(target=press_ctrl_c).start()
        assert tune.main(flags({"seed": [1, 2]}, trial={"training": endless})) == 130
    messages = capsys.readouterr().err  # Only what this process wrote.
    lines = ["Trial 0: seed", "trained weights", f"Stopped at step {run.read_checkpoint()[1]:,}."]
    assert sorted(lines, key=messages.index) == lines
    assert not folder.results()


def trial_process(search):
    """Waits for one. Other children, such as those that libraries run on import, come and go."""
    while True:
        assert search.poll() is None, search.stderr.read()
        for child in psutil.Process(search.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):  # A zombie raises it too.
                if "spawn_main" in " ".join(child.cmdline()):
                    return child
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_search_outlives_a_killed_trial_and_resumes_after_its_own_kill(flags, folder):
    endless = {"steps": 100_000, "evaluate_every": 100_000, "checkpoint_every": 2}
    arguments = flags({"seed": [1, 2]}, trials=2, trial={"training": endless})
    second = RunFolder(folder.run_folder("1"))
    with started("tune", *arguments) as search:
        trial_process(search).kill()
        wait_until((second.path / CHECKPOINT).exists, search)
        running = trial_process(search)
        search.kill()
        deadline = time.monotonic() + 60
        while not has_ended(running):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    step = second.read_checkpoint()[1]
    with started("tune", *arguments, f"--max-steps={step + 2}") as search:
        printed, messages = finish(search)
    assert f"Resuming at step {step}." in messages
    assert "Trial 0: The process was killed" in printed
    assert [(r.trial, r.scores.get("step")) for r in folder.results()] == [
        ("1", step + 2),
        ("0", None),
    ]


def test_a_chief_spreads_trials_over_two_workers(flags, folder, tmp_path):
    arguments = flags({"optimizer.learning_rate": [0.01, 3e38]}, trials=2)
    place = {"KERASTUNER_ORACLE_IP": "127.0.0.1", "KERASTUNER_ORACLE_PORT": str(*free_ports(1))}
    with (
        started("tune", *arguments, **place, KERASTUNER_TUNER_ID="chief") as chief,
        started("tune", *arguments, **place, KERASTUNER_TUNER_ID="tuner0") as one,
        started("tune", *arguments, **place, KERASTUNER_TUNER_ID="tuner1") as other,
    ):
        outputs = [finish(process) for process in (one, other, chief)]
    assert [messages.count("learning_rate ") for _, messages in outputs] == [1, 1, 0]
    assert "not finite" in outputs[2][0]
    winner, _ = folder.results()
    model = shutil.copytree(folder.run_folder(winner.trial), tmp_path / "moved")
    assert json.loads((model / "scores.json").read_text()) == winner.scores
    tfbidaf.train(folder.path / "best.yaml", out=model)  # The same run, so it has nothing to do.
    assert RunFolder(model).best() == winner.scores
