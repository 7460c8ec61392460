"""Whole runs: their folders, being killed, fine-tuning and bundles."""

import json
import runpy
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from support import (
    REVISION,
    ROOT,
    TINY,
    command_line,
    embedding_table,
    keepers,
    run_command,
    write_json,
)

import tfbidaf
from tfbidaf import TfbidafError
from tfbidaf.cli import train
from tfbidaf.storage import files, models
from tfbidaf.storage.run_folder import CHECKPOINT, RunFolder

VECTORS = "mira 1 0\nkept 0 1\nbees 1 1\nwasps 2 1\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The arguments of a tiny run that has finished."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "vectors.txt").write_text(VECTORS)
    arguments = {
        "config": write_json(folder / "tiny.yaml", TINY),
        "train": write_json(folder / "train.json", keepers(20)),
        "vectors": folder / "vectors.txt",
        "out": folder / "run",
        "overrides": {"vectors.keep": 1},
    }
    tfbidaf.train(**arguments)
    return arguments


def test_a_folder_is_not_taken_by_another_config_data_or_live_run(job, tmp_path):
    before = contents(job["out"])
    with pytest.raises(TfbidafError, match="seed was 0 and is now 1"):
        tfbidaf.train(**{**job, "overrides": {**job["overrides"], "seed": 1}})
    with pytest.raises(TfbidafError, match="other data"):
        tfbidaf.train(**{**job, "train": write_json(tmp_path / "other.json", keepers(21))})
    with pytest.raises(TfbidafError, match="not a run folder"):
        tfbidaf.train(**{**job, "out": tmp_path})
    config = models.read_model(job["out"]).config
    with RunFolder.claim(job["out"], config), pytest.raises(TfbidafError, match="Another run"):
        tfbidaf.train(**job)
    assert contents(job["out"]) == before


def test_a_finished_run_stays_as_it_is_when_its_data_has_moved(job, tmp_path):
    before = contents(job["out"])
    reader = tfbidaf.train(**{**job, "train": shutil.copy(job["train"], tmp_path)})
    assert contents(job["out"]) == before
    assert reader("Who?", "Mira kept bees") == tfbidaf.load(job["out"])("Who?", "Mira kept bees")


def test_loading_explains_what_is_wrong(job, tmp_path):
    with pytest.raises(TfbidafError, match="cannot abstain"):
        tfbidaf.load(job["out"], threshold=0.5)
    with pytest.raises(TfbidafError, match="neither a run folder"):
        tfbidaf.load(tmp_path)
    copy = shutil.copytree(job["out"], tmp_path / "copy")
    (copy / models.WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(TfbidafError, match="damaged"):
        tfbidaf.load(copy)
    write_json(copy / models.MANIFEST, {"format_version": 99})
    with pytest.raises(TfbidafError, match="upgrade tfbidaf"):
        tfbidaf.load(copy)


def test_a_save_that_dies_half_way_leaves_the_old_checkpoint(job, tmp_path, monkeypatch):
    def die(_):
        raise KeyboardInterrupt

    folder = RunFolder(shutil.copytree(job["out"], tmp_path / "copy"))
    monkeypatch.setattr("os.fsync", die)
    with pytest.raises(KeyboardInterrupt):
        folder.save_checkpoint({"other": np.zeros(1)}, 99)
    with (folder.path / "history.jsonl").open("a") as history:
        history.write('{"step": 2')
    assert folder.read_checkpoint()[1] == folder.history()[-1]["step"] == 20


def test_a_run_stopped_by_each_signal_ends_like_an_unbroken_one(job, tmp_path):
    def arguments(out):
        settings = ["--set", "training.steps=100000", "training.checkpoint_every=1"]
        settings.append("training.evaluate_every=100000")  # So that each signal meets a step.
        return [f"--config={job['config']}", f"--train={job['train']}", f"--out={out}", *settings]

    folder, step = RunFolder(tmp_path / "broken"), 0
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
        process = subprocess.Popen(
            command_line("train", *arguments(folder.path)),
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not (folder.path / CHECKPOINT).exists() or folder.read_checkpoint()[1] < step + 3:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(number)
        messages = process.communicate()[1]
        assert (f"Resuming at step {step}." in messages) == (step > 0)
        step = folder.read_checkpoint()[1]
        assert (f"Stopped at step {step}." in messages) == (number != signal.SIGKILL)
        assert process.returncode == (130 if number == signal.SIGINT else -number)
        assert "Traceback" not in messages
    unbroken = RunFolder(tmp_path / "unbroken")
    # In a new process too: this one may have started XLA with other flags, which round otherwise.
    result = run_command("train", *arguments(unbroken.path), f"--max-steps={step}")
    assert result.returncode == 0, result.stderr
    for name, wanted in unbroken.read_checkpoint()[0].items():
        np.testing.assert_array_equal(folder.read_checkpoint()[0][name], wanted)


def test_fine_tuning_adds_new_words_and_leaves_the_source_alone(job, tmp_path, capsys):
    before, out = contents(job["out"]), tmp_path / "tuned"
    rows = [f"{r['context']};{r['question']};{r['answer']}" for r in keepers(20, "wasps")]
    (tmp_path / "mine.csv").write_text("\n".join(["Context;Question;Answer", *rows]))
    common = [f"--from={job['out']}", f"--train={tmp_path / 'mine.csv'}", f"--out={out}"]
    assert train.main(["--config=best.yaml", *common]) == 1
    assert "model.hidden_size was 4 and is now 200" in capsys.readouterr().err
    assert train.main(["--config=finetune.yaml", *common[1:]]) == 1
    assert "--from squad1" in capsys.readouterr().err

    assert train.main(["--config=finetune.yaml", *common, "--set=training.replicas=1"]) == 0
    printed = capsys.readouterr().out
    assert "Held-out score before: EM" in printed
    assert "Held-out score after: EM" in printed
    old, new = models.read_model(job["out"]), models.read_model(out)
    assert new.vocabulary.words == [*old.vocabulary.words, "wasps"]
    assert new.vocabulary.vectors[-1].tolist() == [2, 1]
    trained = RunFolder(out).read_checkpoint()[0]["model/start/kernel"]
    change = np.abs(trained - old.weights["start/kernel"]).max()
    assert 0 < change < 0.01
    assert contents(job["out"]) == before


def test_a_bundle_can_hold_the_mean_of_a_runs_stages(job, hub, tmp_path):
    hub.files = embedding_table(["[PAD]", "mira", "kept", "bees"])
    run, earlier, bundle = tmp_path / "run", tmp_path / "earlier", tmp_path / "bundle"
    tfbidaf.train(job["config"], train=job["train"], vectors="someone/model", out=run)
    weights = models.read_model(run).weights
    make_bundle = runpy.run_path(str(ROOT / "tools/make_bundle.py"))["make_bundle"]
    earlier.mkdir()

    files.write_arrays(earlier / models.WEIGHTS, {name: w[:1] for name, w in weights.items()})
    with pytest.raises(TfbidafError, match="earlier is another model"):
        make_bundle(run, bundle, average_with=[earlier])
    assert not bundle.exists()

    files.write_arrays(earlier / models.WEIGHTS, {name: w + 1 for name, w in weights.items()})
    make_bundle(run, bundle, average_with=[earlier])
    mean = models.read_model(bundle).weights
    for name, own in weights.items():
        np.testing.assert_allclose(mean[name], own + 0.5, atol=2e-3)


def test_a_bundle_fetches_and_verifies_its_vectors(job, hub, tmp_path):
    hub.files = embedding_table(["[PAD]", "mira", "kept", "bees"])
    run, bundle, local = tmp_path / "run", tmp_path / "bundle", tmp_path / "local"
    trained = tfbidaf.train(job["config"], train=job["train"], vectors="someone/model", out=run)
    runpy.run_path(str(ROOT / "tools/make_bundle.py"))["make_bundle"](run, bundle)
    assert not (bundle / models.VECTORS).exists()

    shutil.rmtree(tmp_path / "hub-cache")
    hub.requests.clear()
    wanted = trained("Who?", "Mira kept bees")
    assert tfbidaf.load(bundle)("Who?", "Mira kept bees") == pytest.approx(wanted, abs=1e-2)
    assert hub.requests
    assert all(REVISION in path for path in hub.requests if "/resolve/" in path)

    local.mkdir()
    for name, content in hub.files.items():
        (local / name).write_bytes(content)
    vectors = models.read_model(bundle, local).vocabulary.vectors
    np.testing.assert_array_equal(vectors, models.read_model(run).vocabulary.vectors)
    (local / "vocab.txt").write_text("other\n")
    with pytest.raises(TfbidafError, match="checksum"):
        tfbidaf.load(bundle, vectors=local)
    assert (
        json.loads((bundle / models.MANIFEST).read_text())["format_version"]
        == models.FORMAT_VERSION
    )
