"""Ways to answer from a folder. Each returns its places, best first."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from peer import Peer
from turns import Work

import tfbidaf
from tfbidaf.collection.question import understand
from tfbidaf.collection.shelf import Shelf

PEER_PASSAGES = 10


class Place(NamedTuple):
    file: str
    passage: str
    answer: str = ""
    score: float = 0.0


Searcher = Callable[[str], list[Place]]


def ours(folder: Path, index: Path, model: str, vectors: str | None) -> Searcher:
    collection = tfbidaf.Collection(folder, model, index, vectors=vectors)
    return lambda question: [
        Place(found["file"], found["passage"], found["answer"], found["score"])
        for found in collection.ask(question)
    ]


def bm25(folder: Path, index: Path) -> Searcher:
    """Our own passages and index, with no word corrected."""
    shelf = Shelf([folder], index)
    shelf.refresh()

    def search(question: str) -> list[Place]:
        phrases = shelf.read(lambda own: understand(question, own, lambda _: True).phrases)
        hits = shelf.read(lambda own: list(own.search(phrases, PEER_PASSAGES)))
        return [Place(Path(hit.path).name, hit.document.text) for hit in hits]

    return search


def peer(folder: Path, index: Path, model: Path) -> Searcher:
    """Orders BM25's passages by the sum of their best span's start and end logits."""
    search, reader = bm25(folder, index), Peer(model)

    def read(question: str) -> list[Place]:
        places = search(question)
        spans = reader.scored([question] * len(places), [place.passage for place in places])
        marked = [
            place._replace(answer=text, score=score)
            for place, (score, text) in zip(places, spans, strict=True)
        ]
        return sorted(marked, key=lambda place: -place.score)

    return read


def asking(questions: Sequence[str], make: Callable[..., Searcher], *arguments: object) -> Work:
    search = make(*arguments)
    return lambda: list(map(search, questions))


def indexing(folder: Path, index: Path) -> Work:
    def work() -> None:
        index.unlink(missing_ok=True)
        Shelf([folder], index).refresh()

    return work
