"""Answers questions about files and folders."""

import importlib.util
import os
from collections.abc import Iterable, Sequence
from typing import TypedDict

from tfbidaf import limits
from tfbidaf.answering.predictions import Query
from tfbidaf.answering.reader import Reader
from tfbidaf.collection.index import Hit, Index
from tfbidaf.collection.question import Question, understand
from tfbidaf.collection.ranker import Ranker
from tfbidaf.collection.shelf import Shelf
from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import Name
from tfbidaf.storage.models import open_models

DEFAULT_MODEL = "squad2-minilm"
LIKELY = 0.25  # Under this score, a passage is only the nearest that there is.
# The ranker reads BM25's best passages in rounds, until one of them scores `_ENOUGH`.
_ROUNDS, _ENOUGH = (10, 30), 0.4
_COPIES = 10  # So many files may repeat each passage before the ranker gets fewer to read.


class Result(TypedDict):
    """`passage[start:end] == answer`. `page`, `line` and `heading` are the answer's, or None.

    `score` is the chance that the passage holds the answer.
    """

    passage: str
    answer: str
    start: int
    end: int
    score: float
    file: str
    page: int | None
    line: int | None
    heading: str | None


class Collection:
    """Finds answers in files and folders, also from several threads.

        >>> collection = tfbidaf.Collection(["manuals/", "lease.pdf"])
        >>> best = collection.ask("how long is the notice period")[0]
        >>> best["answer"], best["file"], best["page"]
        ('three months', 'lease.pdf', 2)

    Args:
        model: What `tfbidaf.load` takes, or a `Reader`. It marks the answer in a passage.
        index: The file that keeps the index. By default it is in the user's cache.
        vectors: As for `tfbidaf.load`.
        ranker: A folder with a local copy of the model that ranks passages.

    Attributes:
        reader: The reader of `model`.
    """

    def __init__(
        self,
        paths: Name | Iterable[Name],
        model: Name | Sequence[Name] | Reader = DEFAULT_MODEL,
        index: Name | None = None,
        *,
        vectors: Name | None = None,
        ranker: Name | None = None,
    ) -> None:
        _require_libraries()
        self._shelf = Shelf(_listed(paths), index)
        self.reader = model if isinstance(model, Reader) else _open_reader(model, vectors)
        self._ranker = Ranker(ranker)
        self._shelf.refresh()
        self._shelf.require_text()

    @property
    def skipped(self) -> dict[str, str]:
        """The files that are not read, each with the reason. Hidden files are not among them."""
        return dict(self._shelf.skipped)

    def files(self) -> list[str]:
        """The files that are searched, named as in a `Result`."""
        return list(self._shelf.names.values())

    def refresh(self) -> None:
        """Follows the files that were added, changed or deleted."""
        self._shelf.refresh()

    def ask(self, question: str, top_k: int = 3) -> list[Result]:
        """Returns `top_k` different passages, best first, however unlikely they are."""
        check_question(question)
        limits.check_top_k(top_k)
        asked, hits = self._find(question, max(_ROUNDS[-1], top_k))
        if self._shelf.has_lost_files() or any(map(self._shelf.is_stale, hits)):
            self.refresh()
            asked, hits = self._find(question, max(_ROUNDS[-1], top_k))
        names = self._shelf.names
        hits = [hit for hit in hits if hit.path in names]
        if not hits:
            raise self._shelf.no_text()
        for typed, meant in asked.mended.items():
            log.info(f'Reading "{typed}" as "{meant}".')
        best = self._rank(asked.text, hits, top_k)
        marks = self.reader.predict([Query(asked.text, [hit.document.text]) for _, hit in best])
        results = []
        for (score, hit), mark in zip(best, marks, strict=True):
            start, end = (mark.spans[0].start, mark.spans[0].end) if mark.spans else (0, 0)
            passage, (page, line, heading) = hit.document.text, hit.document.place(start)
            results.append(
                Result(
                    passage=passage,
                    answer=passage[start:end],
                    start=start,
                    end=end,
                    score=score,
                    file=names[hit.path],
                    page=page,
                    line=line,
                    heading=heading,
                )
            )
        return results

    def surroundings(self, file: str, passage: str, radius: int = 2_000) -> tuple[str, int, int]:
        """Returns `text, start, end`, so that `text[start:end]` is the `passage` of a `Result`.

        The text goes on for `radius` characters each way, and then to the end of a passage. It is
        taken from the index, and no file is opened.
        """
        if not isinstance(radius, int) or radius < 0:
            raise TfbidafError(f"`radius` must be a whole number from 0 up, not {radius!r}.")
        radius = min(radius, limits.DOCUMENT_CHARACTERS)
        path = next((path for path, name in self._shelf.names.items() if name == file), None)
        if path is None:
            raise TfbidafError(f"{file!r:.200} is not a file of this collection.")
        if found := self._shelf.read(lambda index: index.surroundings(path, passage, radius)):
            return found
        raise TfbidafError(f"{file} no longer holds that passage. Ask again.")

    def _find(self, question: str, count: int) -> tuple[Question, list[Hit]]:
        def find(index: Index) -> tuple[Question, list[Hit]]:
            asked = understand(question, index, self._ranker.knows)
            distinct: dict[str, Hit] = {}
            for hit in index.search(asked.phrases, count * _COPIES):
                distinct.setdefault(hit.body, hit)
                if len(distinct) == count:
                    break
            return asked, list(distinct.values())

        return self._shelf.read(find)

    def _rank(self, question: str, hits: list[Hit], k: int) -> list[tuple[float, Hit]]:
        scores: list[float] = []
        for count in _ROUNDS:
            unread = hits[len(scores) : max(count, k)]
            scores += self._ranker(question, [f"{hit.topic}. {hit.body}" for hit in unread])
            if max(scores) >= _ENOUGH:
                break
        return sorted(zip(scores, hits, strict=False), key=lambda pair: -pair[0])[:k]


def check_question(question: str) -> None:
    if not isinstance(question, str):
        raise TfbidafError(f"`question` must be a string, not {question!r:.60}.")
    if not question.strip():
        raise TfbidafError("The question is empty. Type one.")
    limits.check_question(question)


def _listed(names: Name | Iterable[Name]) -> list[Name]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)


def _open_reader(model: Name | Sequence[Name], vectors: Name | None) -> Reader:
    from tfbidaf.answering.onnx_network import open_reader  # Its import starts ONNX Runtime.

    return open_reader(*open_models(_listed(model), vectors, None))


def _require_libraries() -> None:
    if importlib.util.find_spec("rapidfuzz") is None:
        raise TfbidafError(
            "Asking a collection needs rapidfuzz, which the slim install lacks. In tfbidaf's "
            "folder, run pip install './tools/slim[ask]'."
        )
