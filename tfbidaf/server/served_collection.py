"""A collection as a server needs it: fresh for as long as it runs, and without the labels file."""

import threading
import time
from pathlib import Path

from tfbidaf import limits
from tfbidaf.collection.collection import Collection, Result
from tfbidaf.server.fields import sendable
from tfbidaf.storage.files import PARTIAL

_REST, _LONGEST_REST_SECONDS = 20, 30  # Looking for changes takes a twentieth of the time at most.
_WIDENING = 4


class ServedCollection:
    """`labels` may lie in a served folder, where it would match every question asked before."""

    def __init__(self, collection: Collection, labels: Path) -> None:
        self._collection = collection
        self._labels = labels
        self._refreshing = threading.Lock()
        self._due = 0.0

    def files(self) -> list[str]:
        return [file for file in self._collection.files() if not self._is_labels(file)]

    def skipped(self) -> dict[str, str]:
        skipped = self._collection.skipped
        return {file: why for file, why in skipped.items() if not self._is_labels(file)}

    def ask(self, question: str, top_k: int) -> list[Result]:
        self._refresh_if_due()
        count = top_k
        while True:
            found = self._collection.ask(question, count)
            kept = [result for result in found if not self._is_labels(result["file"])]
            if len(kept) >= top_k or len(found) < count or count == limits.TOP_K:
                return kept[:top_k]
            count = min(count * _WIDENING, limits.TOP_K)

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

    def _is_labels(self, file: str) -> bool:
        file = file.removesuffix(PARTIAL)
        return file.endswith(self._labels.name) and Path(file).resolve() == self._labels
