"""The defaults that keep a fine-tune from spoiling its reader."""

import numpy as np
import pytest
from support import TINY, doubters, keepers, write_json

import tfbidaf
from tfbidaf.cli import train
from tfbidaf.config.loading import load_config
from tfbidaf.data.examples import Example
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.data.preparation import Preparer
from tfbidaf.training.job import define_job
from tfbidaf.training.settling import open_keys, settle


def prepared(tmp_path, rows, dev=None, **changes):
    files = {"train": write_json(tmp_path / "train.json", rows), "out": tmp_path / "run"}
    files["dev"] = dev and write_json(tmp_path / "dev.json", dev)
    job = define_job(write_json(tmp_path / "tiny.yaml", TINY), **files, overrides=changes)
    return Preparer().prepare(job, RunFolder(job.out))


def test_blank_answers_are_skipped_and_counted(tmp_path, caplog):
    rows = [{**row, "answer": ""} if n % 3 else row for n, row in enumerate(keepers(30))]
    inputs = prepared(tmp_path, rows)
    assert not inputs.config.model.output.abstains
    assert len(inputs.data.train) + len(inputs.data.dev) == 10
    assert len(inputs.data.tally.ids["skipped: blank answer"]) == 20
    assert "Skipping 20 rows" in caplog.text
    assert "CANNOTANSWER" in caplog.text
    asked = prepared(tmp_path, rows, **{"data.blank_answers": "unanswerable"})
    assert asked.config.model.output.abstains
    with pytest.raises(tfbidaf.TfbidafError, match=r"Every answer in .* is blank"):
        prepared(tmp_path, rows[1:3])


@pytest.mark.parametrize(("passages", "held"), [(30, 0), (200, 40)])
def test_no_threshold_is_fitted_on_a_handful(tmp_path, passages, held):
    data = prepared(tmp_path, doubters(passages), doubters(2)).data
    assert (len(data.calibration), len(data.train)) == (held, 2 * passages - held)


@pytest.mark.parametrize(
    ("tokens", "stated", "wanted", "warned"),
    [
        (3, {}, (16, 64), False),
        (30, {}, (30, 64), False),
        (100, {}, (100, 100), False),
        (200, {}, (128, 128), True),
        (100, {"text": {"window_overlap": 64}}, (64, 64), True),
        (30, {"text": {"answer_tokens": 16}}, (16, 64), True),
    ],
)
def test_the_longest_answer_follows_the_data(tokens, stated, wanted, warned, caplog):
    examples = [Example("", "a " * 300, "?", ("a",), (0, 2 * n - 1)) for n in (1, tokens)]
    config = load_config("fast.yaml")
    text = settle(config, open_keys(config, stated), examples).text
    assert (text.answer_tokens, text.window_overlap) == wanted
    assert ("raise text.answer_tokens" in caplog.text) == warned


def test_the_starting_weights_are_kept_if_training_makes_them_worse(tmp_path, capsys):
    good, source = write_json(tmp_path / "good.json", keepers(20)), tmp_path / "source"
    before = tfbidaf.train(write_json(tmp_path / "tiny.yaml", TINY), train=good, out=source)
    wrong = [{**row, "answer": "away"} for row in keepers(20)] + doubters(3)[3:]
    wrong += [{**row, "context": "far " * 40, "answer": "far " * 19 + "far"} for row in keepers(3)]
    out, data = tmp_path / "out", write_json(tmp_path / "wrong.json", wrong)
    flags = [f"--from={source}", f"--train={data}", f"--dev={good}", f"--out={out}"]
    flags += ["--config=finetune.yaml", "--set=optimizer.learning_rate=0.1"]
    flags.append("--set=abstention.threshold=0.4")
    for more in (["--max-steps=2"], []):  # It resumes with the settings that the data gave it.
        assert train.main([*flags, *more]) == 0
        printed, messages = capsys.readouterr()
        assert "never beat the starting weights" in messages
        assert "(the starting weights, saved in" in printed
    kept = models.read_model(out)
    assert (kept.config.text.answer_tokens, kept.config.model.output.abstains) == (20, True)
    assert kept.threshold == 0.4
    for name, weights in models.read_model(source).weights.items():
        np.testing.assert_array_equal(kept.weights[name], weights)
    asked = "Who kept them?", keepers(1)[0]["context"]
    assert tfbidaf.load(out)(*asked) == pytest.approx(before(*asked), abs=1e-3)

    last = tmp_path / "last"
    assert train.main([*flags, f"--out={last}", "--set=training.keep_best=last"]) == 0
    folder = RunFolder(last)
    assert folder.best()["step"] == folder.history()[-1]["step"] > 0
    assert folder.best()["f1"] < folder.history()[0]["f1"]
