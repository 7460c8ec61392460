"""Brings the index into line with the files."""

import re
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from tfbidaf.collection import passages
from tfbidaf.collection.files import File
from tfbidaf.collection.index import Entry, Index
from tfbidaf.console import progress
from tfbidaf.documents.reading import read_document
from tfbidaf.errors import TfbidafError

_COMMIT_SECONDS = 1
# The server's file would match every question that has been asked before.
_LABELS = re.compile(r'\s*\{[^\n]*"tfbidaf_labels"\s*:')
_READ_AGAIN = ""  # No file has this stamp.


def update(connection: sqlite3.Connection, files: Mapping[str, File]) -> list[str]:
    """Returns the paths that it read. It commits as it goes, and only ever whole files."""
    index = Index(connection)
    entries = index.entries()
    for path in progress("Forgetting files", iterable=entries.keys() - files.keys(), unit=" files"):
        index.remove(path)
    changed, committed = _changed(entries, files), time.monotonic()
    for path in progress("Indexing", iterable=changed, unit=" files"):
        entry, found = _read(path, files[path])
        index.remove(path)
        index.add(path, entry, found)
        if time.monotonic() - committed > _COMMIT_SECONDS:
            connection.commit()
            committed = time.monotonic()
    return changed


def _changed(entries: Mapping[str, Entry], files: Mapping[str, File]) -> list[str]:
    return [
        path
        for path, file in files.items()
        if path not in entries or entries[path].stamp != file.stamp
    ]


def _read(path: str, file: File) -> tuple[Entry, list[passages.Passage]]:
    try:
        document = read_document(Path(path), file.name)
        if _LABELS.match(document.text):
            return Entry(file.stamp, f"{file.name} holds labels, and not a document."), []
        return Entry(file.stamp, None), passages.cut(document)
    except TfbidafError as error:
        may_pass = isinstance(error.__context__, OSError) and error.__context__.errno
        return Entry(_READ_AGAIN if may_pass else file.stamp, str(error)), []
    except ImportError:
        raise
    except Exception as error:  # A parser's surprise at one file must not cost the others.
        stamp = _READ_AGAIN if isinstance(error, OSError | MemoryError) else file.stamp
        return Entry(stamp, f"{file.name} cannot be read: {error!r:.200}."), []
