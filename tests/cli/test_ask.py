import io
import json
import sys
from pathlib import Path

import pytest

from tfbidaf.cli import ask
from tfbidaf.collection.ranker import Ranker

NOTICE = "How long is the notice period?"


@pytest.fixture(scope="module")
def ranker(ranker_folder):
    return Ranker(ranker_folder)


@pytest.fixture
def run(ranker, bundled_vectors, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tfbidaf.collection.collection.Ranker", lambda _: ranker)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    Path("docs/lease.md").write_text("# Ending\n\nThe notice period is three months.\n")
    Path("docs/bees.txt").write_text("Mira keeps bees.")

    def run(*arguments, typed="", status=0, model=("--model=squad1",)):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        assert ask.main(["docs", *model, *arguments]) == status
        return capsys.readouterr()

    return run


def test_it_prints_the_answer_its_place_and_its_passage(run):
    printed = run("--question", NOTICE, "--top-k=1")
    first, *rest = printed.out.splitlines()
    assert first.startswith("1. three months  (score 0.") and not printed.err
    assert rest == [
        '   docs/lease.md, line 3, under "Ending"',
        "   Ending",
        "   The notice period is [[three months]].",
    ]


def test_the_default_reader_marks_the_answer(run):
    best = json.loads(run("--question", NOTICE, "--json", model=()).out)[0]
    assert best["answer"] == "three months"


def test_it_says_when_nothing_is_likely(run):
    printed = run("--question=who won the world cup")
    assert printed.out.startswith("No passage is likely") and "\n2. " in printed.out
    printed = run("--question=who won the world cup", "--json")
    assert printed.err.startswith("No passage is likely") and len(json.loads(printed.out)) == 2


def test_the_loop_follows_the_files_and_outlives_a_bad_question(run):
    class Typist(io.StringIO):
        def readline(self):
            Path("docs/ferry.txt").write_text("The ferry was built by Jon Berg.")
            return super().readline()

    typed = Typist(f"{NOTICE}\n\n{'x' * 6_000}\nWho built the fery?\n")
    printed = run("--json", "--top-k=1", typed=typed, status=1)
    lines = [json.loads(line) for line in printed.out.splitlines()]
    assert [[each["answer"] for each in line] for line in lines] == [
        ["three months"],
        [],
        ["Jon Berg"],
    ]
    assert "the limit is 5,000" in printed.err and 'Reading "fery" as "ferry"' in printed.err


def test_a_terminal_gets_no_command_from_a_file(run, monkeypatch):
    Path("docs/\x1b[2J.txt").write_text("Jon \x1b]0;x\x07\ufdd0built \x9b2J the ferry.")
    Path("docs/\x1b[2J.pdf").write_text("%PDF-")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    printed = run("--question=Who built the ferry?", "--top-k=1")
    assert printed.out.count("\x1b") == 2 and "\x1b[1;7m" in printed.out
    assert not {"\x07", "\x9b"} & set(printed.out)
    assert "damaged PDF" in printed.err and "\x1b" not in printed.err


def test_it_lists_the_files(run):
    Path("docs/logo.png").write_bytes(b"\x89PNG")
    listed = ["docs/bees.txt", "docs/lease.md", "Skipped: docs/logo.png is not a document."]
    assert run("--list-files").out.splitlines() == listed


def test_errors_name_flags(run):
    printed = run("--question", NOTICE, "--index=docs/bees.txt", status=1)
    assert "Choose another --index." in printed.err and not printed.out
    assert "question is empty" in run("--question=", status=1).err
