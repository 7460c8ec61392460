import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml
from support import CONFIGS, ROOT, keepers, real_file, wait_until, write_json

from tfbidaf.cli import evaluate
from tfbidaf.config.loading import load_config, shipped_folder
from tfbidaf.storage.run_folder import CHECKPOINT, RunFolder
from tfbidaf.vectors.vocabulary import Vocabulary


def command(tmp_path, *arguments):
    flags = [f"--runs={tmp_path / 'runs'}", f"--page={tmp_path / 'results.md'}", *arguments]
    return [sys.executable, ROOT / "tools/reproduce", *flags]


def reproduce(tmp_path, *arguments):
    result = subprocess.run(command(tmp_path, *arguments), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return (tmp_path / "results.md").read_text()


def cells(page, config):
    rows = [line.split("|")[1:-1] for line in page.splitlines() if f"| `{config}.yaml`" in line]
    return [[cell.strip() for cell in row] for row in rows]


def fake_run(tmp_path, name, f1, steps, total=10_570, **changes):
    config = load_config(name.partition("+")[0], changes)
    folder = RunFolder(tmp_path / "runs" / name)
    folder.path.mkdir(parents=True)
    folder.create(config, Vocabulary([""], np.zeros((1, 100), "f4"), 0), "", {})
    scores = {"step": steps, "exact": 1, "f1": f1, "total": total}
    folder.save_best({}, scores)
    folder.append_history({**scores, "step": steps // 2, "f1": f1 / 2, "seconds": 60})
    folder.append_history({**scores, "seconds": 120})
    folder.note_hardware("an abacus")


def test_the_configs_hold_every_scored_row_of_the_reports():
    settings = [yaml.safe_load((shipped_folder() / name).read_text()) for name in CONFIGS]
    reported = [each["row"]["reported"] for each in settings if "row" in each]
    assert sum(isinstance(scores, dict) and "avna" not in scores for scores in reported) == 16
    assert sum(isinstance(scores, dict) and "avna" in scores for scores in reported) == 11
    assert len({load_config(name).model_dump_json() for name in CONFIGS}) == len(CONFIGS)


def test_the_committed_page_is_what_the_tool_writes(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/runs.json").write_text((ROOT / "docs/results/runs.json").read_text())
    assert reproduce(tmp_path, "--page-only") == (ROOT / "docs/results.md").read_text()


@pytest.mark.parametrize(
    "config, name, dev",
    [
        ("best", "best", "v1.1"),
        ("bl-h100", "h100", "v1.1"),
        ("bl-baseline", "bl-baseline", "v1.1"),
        ("fiore-embeddings", "fiore-embeddings", "v2.0.course"),
    ],
)
def test_the_committed_predictions_get_the_recorded_score(capsys, config, name, dev):
    data, results = real_file(f"squad/dev-{dev}.json.xz"), ROOT / "docs/results"
    flags = [f"--data={data}", f"--predictions={results / name}.predictions.json.xz", "--json"]
    assert evaluate.main(flags) == 0
    scores = json.loads(capsys.readouterr().out)
    recorded = json.loads((results / "runs.json").read_text())[f"{config}+seed0"]["scores"]
    for key in ("exact", "f1", "total"):
        assert scores[key] == pytest.approx(recorded[key], abs=0.005)


def test_only_a_whole_unchanged_run_counts_as_a_reproduction(tmp_path):
    fake_run(tmp_path, "bl-h100+seed0", 75, 10_000)
    fake_run(tmp_path, "bl-h150+seed0", 50, 500)
    fake_run(tmp_path, "bl-ema+seed0", 99, 10_000, total=5)
    fake_run(tmp_path, "fiore-baseline+seed0", 55, 15_625, total=6078)
    scores = {"best": (60, 61), "bl-no-highway": (60.5, 61.1), "bl-no-modeling": (40, 41)}
    for name, pair in scores.items():
        for seed, f1 in enumerate(pair):
            fake_run(tmp_path, f"{name}+{seed}", f1, 9, **{"training.steps": 9, "seed": seed})
    page = reproduce(tmp_path, "--page-only")
    assert cells(page, "bl-h100")[0][3:] == ["EM 65.601, F1 75.713", "EM 1.00, F1 75.00"]
    assert cells(page, "fiore-baseline")[0][4] == "EM 1.00, F1 55.00, with other vectors"
    assert "seed 0: 1,000,000 examples in 2 min on an abacus. Scored on 10,570 questions." in page
    assert {cells(page, name)[0][4] for name in ("bl-ema", *scores)} == {"not run"}
    assert cells(page, "bl-h150")[0][4] == "unfinished"
    assert "50,000 examples, scored on 10,570 questions, stopped at step 500 of 10,000." in page
    assert cells(page, "bl-h150")[1][1:] == ["0", "1.00", "50.00", "2 min"]
    assert "Trained on an abacus." in " ".join(page.split())
    assert cells(page, "bl-no-highway")[-1][3:] == [
        "-0.27",
        "+0.30",
        "1.00",
        "smaller than the spread",
    ]
    assert cells(page, "bl-no-modeling")[-1][3:] == ["-21.28", "-20.00", "1.00", "same direction"]


def test_the_curves_are_kept_and_drawn_again_without_the_run_folders(tmp_path):
    fake_run(tmp_path, "bl-h100+short", 50, 8, **{"training.steps": 8})
    assert "curves.png" not in reproduce(tmp_path, "--page-only")
    fake_run(tmp_path, "bl-h100+seed0", 75, 10_000)
    assert "(results/curves.png)" in reproduce(tmp_path, "--page-only")
    kept = json.loads((tmp_path / "results/runs.json").read_text())
    assert kept["bl-h100+seed0"]["curve"] == [[500_000, 37.5], [1_000_000, 75]]
    plot = tmp_path / "results/curves.png"
    first = plot.read_bytes()
    plot.unlink()
    shutil.rmtree(tmp_path / "runs")
    reproduce(tmp_path, "--page-only")
    assert plot.read_bytes() == first


@pytest.fixture
def small_row(tmp_path):
    data = write_json(tmp_path / "data.json", keepers(8))
    (tmp_path / "vectors.txt").write_text("mira 1 0\n")
    flags = ["bl-baseline.yaml", "--reduced", "--squad1", data, data]
    return [*flags, f"--vectors={tmp_path / 'vectors.txt'}", "--set=training.replicas=1"]


def test_it_trains_a_row(tmp_path, small_row):
    page = reproduce(tmp_path, *small_row, "--max-steps=1")
    assert len(cells(page, "bl-baseline")) == 2
    assert "32 examples, scored on 8 questions, stopped at step 1 of 2,000." in page
    assert "`model.hidden_size` 64" in " ".join(page.split())


def test_sigterm_stops_the_run_and_starts_no_other(tmp_path, small_row):
    flags = [*small_row, "--set=training.checkpoint_every=1", "--seeds", "0", "1"]
    with subprocess.Popen(command(tmp_path, *flags), stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: list(tmp_path.glob(f"runs/*/{CHECKPOINT}")), process)
        process.terminate()
        messages = process.communicate()[1]
    (run,) = (tmp_path / "runs").iterdir()
    assert f"Stopped at step {RunFolder(run).read_checkpoint()[1]}." in messages
    assert process.returncode == 143
    assert (tmp_path / "results.md").exists()
