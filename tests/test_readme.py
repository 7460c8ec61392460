"""Runs the README's commands in order. The quick start is the `quickstart` fixture."""

import importlib
import re
import shlex

import pytest
from support import ROOT, keepers, train_here

README = (ROOT / "README.md").read_text()
ONE_STEP = ["--max-steps=1", "--set", "training.replicas=1", "training.batch_size=4"]
NO_DOWNLOAD = ["--train=mine.csv", "--dev=mine.csv", "--vectors=vectors.txt"]

pytestmark = pytest.mark.usefixtures("bundled_vectors")


def run(line, *more):
    name, *arguments = shlex.split(line, comments=True)
    command = importlib.import_module(name.replace("tfbidaf-", "tfbidaf.cli."))
    assert command.main([*arguments, *more]) == 0, line


def test_it_shows_real_answers(capsys):
    shown = re.findall(r"^\$ (.+)\n(.+\n)", README, re.M)
    assert len(shown) == 2
    for line, printed in shown:
        run(line)
        assert capsys.readouterr().out == printed


def test_its_python_runs():
    [code] = re.findall(r"```python\n(.*?)```", README, re.S)
    exec(code, names := {})
    assert names["answer"]["answer"] == "Mira"


def test_its_other_commands_run(tmp_path, monkeypatch):
    monkeypatch.setattr("tfbidaf.tuning.tuner.train_apart", train_here)
    monkeypatch.setattr("tfbidaf.tuning.tuner.leave_gpus_to_trials", lambda: None)
    monkeypatch.chdir(tmp_path)
    rows = [f"{row['context']},{row['question']},{row['answer']}" for row in keepers(6)]
    files = {"mine.csv": "\n".join(["context,question,answer", *rows]), "vectors.txt": "mira 1 0"}
    files |= {"a.txt": "It rained.", "b.txt": "Mira signed it.", "test.csv": files["mine.csv"]}
    files |= {"manuals/a.md": "It rained.", "lease.txt": "The notice period is three months."}
    (tmp_path / "manuals").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for line in re.findall(r"^tfbidaf-.+", README, re.M):
        more = ONE_STEP if "--config" in line else []
        if more and "--train" not in line:
            more = [*NO_DOWNLOAD, *more, *["--trials=1"] * ("tune" in line)]
        run(line, *more)
    written = [
        "exported/1/saved_model.pb",
        "my-reader/graph.onnx",
        "report.html",
        "runs/search/best.yaml",
    ]
    assert all((tmp_path / name).exists() for name in written)


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.M)
                slugs = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in slugs, (page, anchor)
