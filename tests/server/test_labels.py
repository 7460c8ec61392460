import errno
import json
import os
import subprocess
import sys

import pytest

from tfbidaf.data.examples import Tally
from tfbidaf.data.sources import read_examples
from tfbidaf.server.label_file import Label, LabelFile, LabelFileError

CONTEXT = "🐝 Mira\u2028and\r\nMira keep bees."
ITEM = {"question": "Who?", "context": CONTEXT, "title": "bees.txt"}
LINE = Label.new("Who?", CONTEXT, (2, 6), "").model_dump_json()


def test_training_reads_the_file_as_it_is(client):
    client.call("/labels", **ITEM, span={"start": 12, "end": 16})
    assert len(read_examples(client.labels)) == 1
    client.call("/labels", **{**ITEM, "question": "Why?"}, span=None)
    who, why = read_examples(client.labels, tally := Tally())
    assert (who.context, who.answers, who.span) == (CONTEXT, ("Mira",), (12, 16))
    assert (why.answers, why.blank, why.title) == ((), False, "bees.txt")
    assert who.id != why.id and not tally.ids


def test_a_label_replaces_that_of_the_same_question_and_passage(client):
    first = client.call("/labels", **ITEM, span=None)
    second = client.call("/labels", **ITEM, span={"start": 2, "end": 6})
    assert (first["replaced"], second["replaced"]) == (None, first["label"])
    assert client.call("/labels") == [second["label"]]
    assert client.delete(f"/labels/{first['label']['id']}").status_code == 404
    assert client.delete(f"/labels/{second['label']['id']}").json() == second["label"]
    assert client.labels.read_text() == ""


def test_a_span_must_be_stated_and_hold_text(client):
    assert "`span`: Field required" in client.refusal(422, "/labels", **ITEM)
    for start, end in ((2, 2), (6, 2), (1, 2), (2, 99), (-1, 4)):
        assert "span" in client.refusal(422, "/labels", **ITEM, span={"start": start, "end": end})
    assert not any(client.labels.parent.iterdir())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"question": "Who?", "context": "Mira", "answer": "Mira"}', "not written by"),
        (b'{\n "data": []\n}', "not written by"),
        (b"\xff\xfe\x00", "not written by"),
        (f"{LINE}\n{LINE[:50]}".encode(), "damaged at line 2"),
        (LINE.replace('start":2', 'start":3').encode(), "not at its answer_start"),
        (LINE.replace("false", "true").encode(), "contradicts"),
        (LINE.replace('labels":1', 'labels":2').encode(), "another version"),
    ],
)
def test_a_foreign_or_damaged_file_is_never_changed(tmp_path, content, cause):
    labels = LabelFile(tmp_path / "labels.jsonl")
    labels.path.write_bytes(content)
    for use in (
        lambda: LabelFile(labels.path),
        lambda: labels.save(Label.new("Why?", "Mira.", None, "")),
        lambda: labels.remove(json.loads(LINE)["id"]),
    ):
        with pytest.raises(LabelFileError, match=cause):
            use()
    assert labels.path.read_bytes() == content


def test_a_name_that_training_would_misread_is_refused(tmp_path):
    with pytest.raises(LabelFileError, match=r"ends in \.jsonl"):
        LabelFile(tmp_path / "labels.csv")


def test_a_full_disk_loses_no_label(client, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "")

    client.labels.write_text(LINE, encoding="utf-8")
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in client.refusal(409, "/labels", **ITEM, span=None)
    assert client.labels.read_text(encoding="utf-8") == LINE
    assert not list(client.labels.parent.glob("*.partial"))


def test_it_keeps_what_a_person_did_to_the_file(tmp_path):
    path, link = tmp_path / "new/labels.jsonl", tmp_path / "link.jsonl"
    LabelFile(path).save(Label.new("Why?", "Mira.", None, ""))
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text(json.dumps({**json.loads(LINE), "note": "sure"}) + "\r\n\r\n", "utf-8-sig")
    path.chmod(0o664)
    link.symlink_to(path)
    LabelFile(link).save(Label.new("Why?", "Mira.", None, ""))
    first, second = map(json.loads, path.read_bytes().splitlines())
    assert (first["note"], second["question"]) == ("sure", "Why?")
    assert path.stat().st_mode & 0o777 == 0o664 and link.is_symlink()


def test_two_processes_with_several_threads_lose_no_label(tmp_path):
    code = """
import concurrent.futures, pathlib, sys
from tfbidaf.server.label_file import Label, LabelFile
labels = LabelFile(pathlib.Path(sys.argv[1]))
print(flush=True)
name = input()
save = lambda n: labels.save(Label.new(f"{name}{n}?", "Mira.", None, ""))
list(concurrent.futures.ThreadPoolExecutor(3).map(save, range(20)))
"""
    command = [sys.executable, "-c", code, tmp_path / "labels.jsonl"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as other:
        for process in (one, other):
            process.stdout.readline()
        for process, name in ((one, "a"), (other, "b")):
            print(name, file=process.stdin, flush=True)
    saved = sorted(label.question for label in LabelFile(tmp_path / "labels.jsonl").read())
    assert saved == sorted(f"{name}{n}?" for name in "ab" for n in range(20))
