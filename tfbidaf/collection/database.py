"""The index's file: where it is, who may read it, and what happens when it is unusable."""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name

# Raise it when the tables change, or the way that files are read, cut or worded.
FORMAT_VERSION = 1
_APPLICATION = b"BiDA"  # SQLite keeps four bytes of its header for the owner of a file.
_APPLICATION_AT = 68
_PRIVATE = 0o600
_BUSY_SECONDS = 60
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedIndexError(TfbidafError):
    """The index is missing, damaged or of another version. It can be made again."""


class Database:
    """Each use has a connection of its own, so threads and forked processes share nothing."""

    def __init__(self, place: Name | None, roots: Iterable[Path], schema: str) -> None:
        self._is_cached = place is None
        self._schema = schema
        self.path = _cache_file(roots) if place is None else Path(place).expanduser().resolve()
        if self.path.is_dir() or str(place).endswith(("/", os.sep)):
            self.path /= "tfbidaf-index.sqlite"
        self._parts = [Path(f"{self.path}{end}") for end in ("-wal", "-shm", "-journal", "")]
        self._lock = Path(f"{self.path}-lock")
        self.own_files = {str(path) for path in (*self._parts, self._lock)}
        self._refuse_foreign_file()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Sees the index as it was at one moment, and does not wait for a writer."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            if connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
                raise DamagedIndexError(f"The index {self.path} is from another version.")
            yield connection

    @contextlib.contextmanager
    def writing(self, anew: bool = False) -> Iterator[sqlite3.Connection]:
        """Waits for any other writer. What is not committed by an error or a kill is undone."""
        with self._locked():
            if anew or not self._is_current():
                self._create()
            with self._connection() as connection:
                connection.execute("PRAGMA synchronous = NORMAL")
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
                connection.commit()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        import filelock  # It imports asyncio, which `import tfbidaf` need not wait for.

        lock = filelock.FileLock(self._lock, mode=_PRIVATE)
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1)
            except filelock.Timeout:
                log.info("Waiting for another command to finish updating the index.")
                lock.acquire()
        except OSError as error:
            raise self._unusable(error.strerror) from None
        try:
            yield
        finally:
            lock.release()

    def _refuse_foreign_file(self) -> None:
        if self._is_cached or not self.path.exists():
            return
        if not self.path.is_file() or (self.path.stat().st_size and not self._is_ours()):
            raise TfbidafError(
                f"{self.path} exists and is not an index of tfbidaf's. Choose another `index`."
            )

    def _is_ours(self) -> bool:
        """Not for every use: to close the file is to drop the locks of this process's readers."""
        with self.path.open("rb") as file:
            file.seek(_APPLICATION_AT)
            return file.read(len(_APPLICATION)) == _APPLICATION

    def _is_current(self) -> bool:
        if not self.path.exists():
            return False
        if self.path.stat().st_mode & 0o077:  # As after a copy.
            self.path.chmod(_PRIVATE)
        with self._connection() as connection:
            return connection.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION

    def _create(self) -> None:
        self._refuse_foreign_file()
        for part in self._parts:
            part.unlink(missing_ok=True)
        self.path.touch(_PRIVATE)  # SQLite gives its other files the same permissions.
        with self._connection() as connection:
            connection.executescript(
                f"PRAGMA application_id = {int.from_bytes(_APPLICATION)};"
                "PRAGMA journal_mode = WAL;"
                f"BEGIN; {self._schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self.path.as_uri()}?mode=rw"
            with contextlib.closing(
                sqlite3.connect(address, _BUSY_SECONDS, uri=True)
            ) as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            # An error without a code is Python's own, about text that is not UTF-8.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in _DAMAGE or not self.path.exists():
                raise DamagedIndexError(f"The index {self.path} is missing or damaged.") from None
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> TfbidafError:
        return TfbidafError(f"Cannot use the index {self.path}: {cause}. Choose another `index`.")


def _cache_file(roots: Iterable[Path]) -> Path:
    import platformdirs

    key = hashlib.sha256(b"\0".join(sorted(set(map(os.fsencode, roots))))).hexdigest()[:24]
    return platformdirs.user_cache_path("tfbidaf").resolve() / "indexes" / f"{key}.sqlite"
