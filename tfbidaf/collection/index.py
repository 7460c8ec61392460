"""The tables of the index, and every statement on them. Search is BM25, by SQLite's FTS5."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfbidaf.collection import wording
from tfbidaf.collection.passages import Passage
from tfbidaf.documents.document import Document

SCHEMA = """
CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, problem BLOB);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INT, start INT, text TEXT, gap TEXT, marks TEXT
);
CREATE INDEX passages_in_order ON passages (file, start);
CREATE VIRTUAL TABLE search USING fts5(
    topic, body, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE words (length INT, word TEXT, files INT, PRIMARY KEY (length, word)) WITHOUT ROWID;
"""


class Entry(NamedTuple):
    """A file as it was when it was read. One with a `problem` has no passages."""

    stamp: str
    problem: str | None


class Hit(NamedTuple):
    """`topic` and `body` are as they were searched. `document` is the passage as it is shown."""

    path: str
    stamp: str
    topic: str
    body: str
    document: Document


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._run_many = connection.executemany

    def entries(self) -> dict[str, Entry]:
        return {
            os.fsdecode(path): Entry(stamp, problem and os.fsdecode(problem))
            for path, stamp, problem in self._run("SELECT path, stamp, problem FROM files")
        }

    def file_count(self) -> int:
        return self._run("SELECT count(*) FROM files").fetchone()[0]

    def add(self, path: str, entry: Entry, passages: Iterable[Passage]) -> None:
        problem = entry.problem and entry.problem.encode(errors="backslashreplace")
        row = os.fsencode(path), entry.stamp, problem
        file = self._run("INSERT INTO files VALUES (NULL, ?, ?, ?)", row).lastrowid
        words = set()
        for start, part, gap in passages:
            marks = json.dumps([part.pages, part.lines, part.headings], separators=(",", ":"))
            values = file, start, wording.storable(part.text), gap, marks
            number = self._run(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", values
            ).lastrowid
            body = wording.searchable(part.text)
            if wording.WORD.search(body):
                topic = wording.topic(path, part.place(len(part.text)).heading)
                self._run(
                    "INSERT INTO search (rowid, topic, body) VALUES (?, ?, ?)",
                    (number, topic, body),
                )
                words |= wording.spellings(f"{topic} {body}")
        self._run_many(
            "INSERT INTO words VALUES (length(?1), ?1, 1) "
            "ON CONFLICT (length, word) DO UPDATE SET files = files + 1",
            zip(words),
        )

    def remove(self, path: str) -> None:
        for file in self._run(
            "SELECT id FROM files WHERE path = ?", [os.fsencode(path)]
        ).fetchall():
            own = "FROM search WHERE rowid IN (SELECT id FROM passages WHERE file = ?)"
            words = set()
            for topic, body in self._run(f"SELECT topic, body {own}", file):
                words |= wording.spellings(f"{topic} {body}")
            that_word = "WHERE length = length(?1) AND word = ?1"
            self._run_many(f"UPDATE words SET files = files - 1 {that_word}", zip(words))
            self._run_many(f"DELETE FROM words {that_word} AND files < 1", zip(words))
            self._run(f"DELETE {own}", file)
            self._run("DELETE FROM passages WHERE file = ?", file)
            self._run("DELETE FROM files WHERE id = ?", file)

    def search(self, phrases: Sequence[str], most: int) -> Iterator[Hit]:
        """Yields the best matches for any of `phrases`, and then other passages, up to `most`."""
        numbers = []
        if phrases:
            numbers = self._run(
                "SELECT rowid FROM search WHERE search MATCH ? "
                "ORDER BY bm25(search), rowid LIMIT ?",
                (" OR ".join(map(_quoted, phrases)), most),
            ).fetchall()
        if len(numbers) < most:
            numbers += self._run("SELECT rowid FROM search LIMIT ?", [most])
        for number in list(dict.fromkeys(numbers))[:most]:
            path, stamp, topic, body, text, marks = self._run(
                "SELECT path, stamp, topic, body, text, marks FROM passages "
                "JOIN search ON search.rowid = passages.id JOIN files ON files.id = file "
                "WHERE passages.id = ?",
                number,
            ).fetchone()
            yield Hit(os.fsdecode(path), stamp, topic, body, Document(text, *json.loads(marks)))

    def words(self, shortest: int, longest: int) -> list[str]:
        query = "SELECT group_concat(word, ' ') FROM words WHERE length BETWEEN ? AND ?"
        return (self._run(query, (shortest, longest)).fetchone()[0] or "").split()

    def files_with(self, word: str) -> int:
        query = "SELECT coalesce(max(files), 0) FROM words WHERE length = length(?1) AND word = ?1"
        return self._run(query, [word]).fetchone()[0]

    def surroundings(self, path: str, passage: str, radius: int) -> tuple[str, int, int] | None:
        """Joins the file's passages that reach within `radius` characters of `passage`."""
        found = self._run(
            "SELECT file, start FROM passages JOIN files ON files.id = file "
            "WHERE path = ? AND text = ? ORDER BY start LIMIT 1",
            (os.fsencode(path), wording.storable(passage)),
        ).fetchone()
        if found is None:
            return None
        file, start = found
        rows = self._run(
            "SELECT start, text, gap FROM passages WHERE file = ?1 AND start < ?3 AND start >= "
            "(SELECT coalesce(max(start), 0) FROM passages WHERE file = ?1 AND start <= ?2) "
            "ORDER BY start",
            (file, start - radius, start + len(passage) + radius),
        ).fetchall()
        start -= rows[0][0]
        return "".join(text + gap for _, text, gap in rows).rstrip(), start, start + len(passage)


def _quoted(phrase: str) -> str:
    """In quotes, nothing is FTS5's syntax."""
    return '"' + phrase.replace('"', '""') + '"'
