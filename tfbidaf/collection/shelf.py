"""The user's files together with their index, which it keeps in step with them."""

import contextlib
import os
import threading
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import TypeVar

from tfbidaf.collection import files, updating
from tfbidaf.collection.database import DamagedIndexError, Database
from tfbidaf.collection.index import SCHEMA, Hit, Index
from tfbidaf.console import counted, log
from tfbidaf.documents.excerpts import printable
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name

_MOST_NAMED = 5  # Of the skipped files that an earlier command has named.

T = TypeVar("T")


class Shelf:
    """`names` maps the real path of each file that is searched to its name for people."""

    def __init__(self, paths: Sequence[Name], index: Name | None) -> None:
        if not paths:
            raise TfbidafError("`paths` is empty. Name at least one file or folder.")
        self._roots = list(map(_root, paths))
        self._database = Database(index, [root.real for root in self._roots], SCHEMA)
        self._refreshing = threading.Lock()
        self._file_count = 0
        self.names: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    def refresh(self) -> None:
        with self._refreshing:
            try:
                self._refresh()
            except DamagedIndexError as error:
                self._remake(error)

    def read(self, action: Callable[[Index], T]) -> T:
        """Runs `action` on one state of the index, which is made again if it proves damaged."""
        with contextlib.suppress(DamagedIndexError):
            return self._read(action)
        with self._refreshing:
            try:
                return self._read(action)  # Another thread may have made it meanwhile.
            except DamagedIndexError as error:
                self._remake(error)
                return self._read(action)

    def is_stale(self, hit: Hit) -> bool:
        """Whether its file has changed, or was indexed by a command with other paths."""
        return hit.path not in self.names or files.stamp(hit.path) != hit.stamp

    def has_lost_files(self) -> bool:
        """A command with fewer paths and the same index makes it forget the others."""
        return self.read(Index.file_count) < self._file_count

    def require_text(self) -> None:
        if not self.read(lambda index: list(index.search([], 1))):
            raise self.no_text()

    def no_text(self) -> TfbidafError:
        shown = printable(", ".join(str(root.shown) for root in self._roots))
        return TfbidafError(
            f"There is no text to search in {shown:.300}. Name PDF, DOCX, HTML, Markdown or "
            "text files, or folders that hold some."
        )

    def _read(self, action: Callable[[Index], T]) -> T:
        with self._database.reading() as connection:
            return action(Index(connection))

    def _remake(self, cause: DamagedIndexError) -> None:
        log.warning(f"{cause} It is made again.")
        self._refresh(anew=True)

    def _refresh(self, anew: bool = False) -> None:
        listing = files.list_files(self._roots, self._database.own_files)
        with self._database.writing(anew) as connection:
            just_read = updating.update(connection, listing.files)
            entries = Index(connection).entries()
        names, problems = {}, dict(listing.refused)
        for path, (name, _) in listing.files.items():
            if problem := entries[path].problem:
                problems[name] = problem
            else:
                names[path] = name
        news = {name: why for name, why in problems.items() if self.skipped.get(name) != why}
        _report(news, {listing.files[path].name for path in just_read})
        self._file_count = len(entries)
        self.names, self.skipped = names, problems | listing.assets


def _root(name: Name) -> files.Root:
    if not isinstance(name, str | os.PathLike):
        raise TfbidafError(f"`paths` must name files or folders, not {name!r:.60}.")
    shown = Path(name).expanduser()
    if not name or not os.path.exists(shown):  # noqa: PTH110 (Path's own raises on a long name.)
        raise TfbidafError(f"There is no file or folder '{printable(str(name)):.300}'.")
    return files.Root(shown, shown.resolve())


def _report(problems: dict[str, str], just_read: Container[str]) -> None:
    older = [name for name in problems if name not in just_read]
    for name in [*(name for name in problems if name in just_read), *older[:_MOST_NAMED]]:
        log.warning(f"Skipped: {printable(problems[name])}")
    if len(older) > _MOST_NAMED:
        more = counted(len(older) - _MOST_NAMED, "more file")
        log.warning(f"Skipped {more}. `Collection.skipped` has them all.")
