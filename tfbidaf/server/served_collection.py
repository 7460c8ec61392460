"""A collection as a server needs it: fresh for as long as it runs."""

import threading
import time

from tfbidaf.collection.collection import Collection, Result
from tfbidaf.server.fields import sendable

_REST, _LONGEST_REST_SECONDS = 20, 30  # Looking for changes takes a twentieth of the time at most.


class ServedCollection:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._refreshing = threading.Lock()
        self._due = 0.0

    def files(self) -> list[str]:
        return self._collection.files()

    def skipped(self) -> dict[str, str]:
        return self._collection.skipped

    def ask(self, question: str, top_k: int) -> list[Result]:
        self._refresh_if_due()
        return self._collection.ask(question, top_k)

    def surroundings(self, file: str, passage: str, radius: int) -> tuple[str, int, int]:
        """`file` is a name as it was sent."""
        name = next((name for name in self._collection.files() if sendable(name) == file), file)
        return self._collection.surroundings(name, passage, radius)

    def _refresh_if_due(self) -> None:
        """While one question waits for it, the others use the index as it is."""
        began = time.monotonic()
        if began >= self._due and self._refreshing.acquire(blocking=False):
            try:
                self._collection.refresh()
                ended = time.monotonic()
                self._due = ended + min(_REST * (ended - began), _LONGEST_REST_SECONDS)
            finally:
                self._refreshing.release()
