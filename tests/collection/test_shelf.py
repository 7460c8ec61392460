"""The index: what gets into it, how it follows the files, and what it survives."""

import contextlib
import io
import os
import signal
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from tfbidaf import TfbidafError, limits
from tfbidaf.collection import database, updating
from tfbidaf.collection.question import understand
from tfbidaf.collection.shelf import Shelf
from tfbidaf.text.spelling import lower_case_words

REFRESH = """
import sys
from tfbidaf.collection.shelf import Shelf
{}
Shelf(sys.argv[1:2], sys.argv[2]).refresh()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write({"docs/bees.txt": "Mira keeps bees.", "docs/old/ferry.md": "Jon built the ferry."})


@pytest.fixture
def reads(monkeypatch):
    names, read = [], updating.read_document
    monkeypatch.setattr(
        updating, "read_document", lambda path, name: names.append(name) or read(path, name)
    )
    return names


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def opened(*paths, index="index"):
    shelf = Shelf(paths or ["docs"], index)
    shelf.refresh()
    return shelf


def texts(shelf, *words):
    return shelf.read(lambda index: [hit.document.text for hit in index.search(words, 1_000)])


def understood(shelf, question):
    return shelf.read(lambda index: understand(question, index, lower_case_words().__contains__))


def test_it_reads_only_what_was_added_or_changed(reads):
    opened()
    write({"docs/new.txt": "Oda sells honey.", "docs/same.txt": "It rained."})
    Path("docs/old/ferry.md").unlink()
    shelf = opened()
    before = Path("docs/bees.txt").stat()
    write({"docs/bees.txt": "Mira keeps hens."})
    os.utime("docs/bees.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    shelf.refresh()
    assert [Path(name).stem for name in reads] == ["bees", "ferry", "new", "same", "bees"]
    assert sorted(texts(shelf)) == ["It rained.", "Mira keeps hens.", "Oda sells honey."]
    assert understood(shelf, "the fery, the hony").mended == {"hony": "honey"}


def test_a_file_is_read_once_and_named_as_it_was_given(tmp_path, monkeypatch, reads):
    assert list(opened("docs", "docs/old", tmp_path / "docs/bees.txt").names.values()) == reads
    monkeypatch.chdir("docs")
    assert list(opened(".", index="../index").names.values()) == ["bees.txt", "old/ferry.md"]
    assert reads == ["docs/bees.txt", "docs/old/ferry.md"]


def test_hidden_files_and_links_that_leave_are_not_read():
    write(
        dict.fromkeys(["docs/.env", "docs/.git/log.txt", "docs/~$a.docx", "out/a.txt"], "Secret.")
    )
    links = {"file": "../out/a.txt", "dir": "../out", "env": ".env", "loop": ".", "self": "self"}
    links["log"] = ".git/log.txt"
    for name, target in links.items():
        Path("docs", name).symlink_to(target)
    os.mkfifo("docs/pipe")
    shelf = opened()
    assert texts(shelf) == ["Mira keeps bees.", "Jon built the ferry."]
    assert {Path(name).name for name in shelf.skipped} == {*links, "pipe"} - {"loop"}
    assert "to a hidden file" in shelf.skipped["docs/log"]
    assert "docs/log" not in opened("docs", "docs/.git").skipped
    assert "leaves the folder" in shelf.skipped["docs/dir"]
    assert texts(opened("docs/.env", "docs/dir")) == ["Secret.", "Secret."]


def test_bad_files_are_named_and_skipped_until_they_are_mended(monkeypatch, caplog, reads):
    canvas = Canvas(pages := io.BytesIO())
    for _ in range(3):
        canvas.showPage()
    canvas.save()
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    write({"docs/cut.pdf": b"%PDF-1.4 cut", "docs/long.pdf": pages.getvalue(), "docs/big.txt": ""})
    write({"docs/photo.png": b"\x89PNG"})
    os.truncate("docs/big.txt", limits.DOCUMENT_BYTES + 1)
    for _ in range(2):
        caplog.clear()
        shelf = opened()
        shelf.refresh()
        assert [message.split(". ")[0] for message in caplog.messages] == [
            "Skipped: docs/big.txt is over the limit of 268,435,456 bytes",
            "Skipped: docs/cut.pdf is a damaged PDF, or not a PDF",
            "Skipped: docs/long.pdf is over the limit of 2 pages",
        ]
    assert len(reads) == 5 and len(shelf.names) == 2 and "docs/photo.png" in shelf.skipped
    write({"docs/big.txt": "Oda sells honey."})
    shelf.refresh()
    assert "docs/big.txt" not in shelf.skipped and texts(shelf, "honey")[0] == "Oda sells honey."


@pytest.mark.parametrize("error", [OSError(5, "Input/output error"), MemoryError()])
def test_a_fault_that_may_pass_is_tried_again(monkeypatch, error):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr("tfbidaf.documents.reading._content", fail)
        shelf = opened()
    assert len(shelf.skipped) == 2
    shelf.refresh()
    assert not shelf.skipped and len(texts(shelf)) == 2


def test_a_name_need_not_be_utf8():
    name = os.fsdecode(b"docs/caf\xe9.txt")
    write({name: "Oda sells honey.", f"{name}.pdf": b"%PDF-"})
    shelf = opened()
    assert name in shelf.names.values() and texts(shelf, "honey")[0] == "Oda sells honey."


@pytest.mark.parametrize("index", [None, "new/index", "new/", "docs", "docs/index.sqlite"])
def test_only_its_owner_can_read_the_index_and_it_does_not_index_itself(tmp_path, index):
    before = set(tmp_path.rglob("*"))
    shelf = opened(index=index)
    made = shelf.read(
        lambda _: [path.stat() for path in set(tmp_path.rglob("*")) - before if path.is_file()]
    )
    assert len(made) == 4 and {stat.S_IMODE(each.st_mode) for each in made} == {0o600}
    shelf.refresh()
    assert len(shelf.names) == 2 and not shelf.skipped


def test_another_file_is_never_overwritten():
    with contextlib.closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE files (name)")
    for name in ("docs/bees.txt", "other.db"):
        before = Path(name).read_bytes()
        with pytest.raises(TfbidafError, match="is not an index"):
            opened(index=name)
        assert Path(name).read_bytes() == before and not Path(f"{name}-lock").exists()
    with pytest.raises(TfbidafError, match="Cannot use the index"):
        opened(index="docs/bees.txt/index")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("fault", ["deleted", "emptied", "cut", "overwritten", "old"])
def test_an_unusable_index_is_made_again(fault, restart, monkeypatch):
    shelf, index = opened(), Path("index")
    content = index.read_bytes()
    if fault == "deleted":
        index.unlink()
    elif fault == "old":
        monkeypatch.setattr(database, "FORMAT_VERSION", database.FORMAT_VERSION + 1)
    else:
        noise = content[:4096] + b"\xff" * (len(content) - 4096)
        index.write_bytes({"emptied": b"", "cut": content[:5000], "overwritten": noise}[fault])
    assert texts(opened() if restart else shelf, "ferry")[0] == "Jon built the ferry."


def test_a_kill_keeps_the_files_that_were_committed(reads):
    write({"docs/honey.txt": "Oda sells honey."})
    killer = """
import os
from tfbidaf.collection import index, updating
updating._COMMIT_SECONDS, add = 0, index.Index.add
def add_and_die(self, path, *rest):
    add(self, path, *rest)
    if "honey" in path:
        os.kill(os.getpid(), 9)
index.Index.add = add_and_die
"""
    command = [sys.executable, "-c", REFRESH.format(killer), "docs", "index"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert len(texts(opened())) == 3
    assert reads == ["docs/honey.txt", "docs/old/ferry.md"]


def test_two_commands_can_fill_one_index(reads):
    write({f"docs/{number}.txt": f"Hive {number} is full." for number in range(200)})
    command = [sys.executable, "-c", REFRESH.format("print(flush=True); input()"), "docs", "index"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        one.stdout.readline(), two.stdout.readline()
        os.write(one.stdin.fileno(), b"\n"), os.write(two.stdin.fileno(), b"\n")
    assert one.returncode == two.returncode == 0
    assert len(found := texts(opened())) == len(set(found)) == 202 and not reads


@pytest.mark.parametrize(
    "question",
    [
        '"ferry',
        "ferry AND NOT Jon",
        "topic: ferry*",
        "NEAR(ferry) ^-{",
        "ferry'; DROP TABLE files\0",
    ],
)
def test_a_question_is_never_query_syntax(question):
    shelf = opened()
    assert texts(shelf, *understood(shelf, question).phrases)[0] == "Jon built the ferry."


@pytest.mark.parametrize(
    ("question", "text", "phrases"),
    [
        ("who biult the fery?", "who built the ferry?", ["biult", "fery", "built", "ferry"]),
        ("Who is Mirra?", "Who is Mirra?", ["mirra", "mira"]),  # It may be someone else.
        ("the accomodaton", "the accomodaton", ["accomodaton", "accommodation"]),
        ("who keeps beer", "who keeps beer", ["keeps", "beer"]),  # A word, though not in the files.
        ("dont jonn, mirv", "dont jonn, mirv", ["jonn", "mirv"]),  # Too short to guess at.
        ("ferries in 1905", "ferries in 1905", ["ferries", "1905"]),
        ("what is it", "what is it", ["what", "is", "it"]),
    ],
)
def test_misspelt_words_are_mended_from_the_files(question, text, phrases):
    write({"docs/rooms.txt": "The accommodation dates from 1904."})
    assert understood(opened(), question)[:2] == (text, phrases)
