"""Compares `Collection` with BM25 alone, and with BM25 and a transformer reader."""

import argparse
import dataclasses
import itertools
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

import searchers
from all_answers import answer_all, kept_file
from folders import holds, typed_questions, write_folder
from searchers import Place
from sides import peer_side
from tabulate import tabulate
from turns import compare

from tfbidaf.collection import LIKELY
from tfbidaf.data.examples import Example, require_labels
from tfbidaf.data.sources import read_examples
from tfbidaf.evaluation.scoring import score

_PEER = "tinyroberta"
_TIMED_QUESTIONS = 20
_BANDS = (0, LIKELY, 0.5, 0.8, 1)


def compare_asking(options: argparse.Namespace) -> None:
    peer = Path(peer_side(_PEER, options.peers).options["model"])
    reader = options.reader, options.vectors
    with tempfile.TemporaryDirectory() as name:
        scratch, samples = Path(name), []
        for number, source in enumerate(filter(None, (options.data, options.papers))):
            require_labels(examples := read_examples(source), source)
            folder = scratch / str(number)
            written = [example for example in write_folder(examples, folder) if example.answers]
            # A smaller sample is the start of a larger one.
            samples.append(random.Random(0).sample(written, len(written))[: options.sample])
            _judge(source, samples[-1], folder, scratch / f"{number}.index", reader, peer)
        if options.manuals:
            questions, index = typed_questions(), scratch / "manuals.index"
            _judge("Typed questions", questions, options.manuals, index, reader, peer, False)
        if options.more_articles:
            _time(samples[0], scratch, options, reader, peer)


def _judge(
    title: str,
    examples: Sequence[Example],
    folder: Path,
    index: Path,
    reader: tuple[str, str | None],
    peer: Path,
    has_spans: bool = True,
) -> None:
    bm25 = searchers.bm25(folder, index)
    plain = [bm25(example.question) for example in examples]
    # The peer's answers are kept for as long as it gets the same passages.
    read = [dataclasses.replace(e, context=repr(p)) for e, p in zip(examples, plain, strict=True)]
    found = {
        "BM25": plain,
        f"BM25, {_PEER}": _places(searchers.peer(folder, index, peer), read, kept_file(peer, read)),
        "tfbidaf": _places(searchers.ours(folder, index, *reader), examples),
    }
    answerable = [example for example in examples if example.answers]
    rows = []
    for name, everything in found.items():
        places = [own for e, own in zip(examples, everything, strict=True) if e.answers]
        row = [_holding(answerable, places, 1), _holding(answerable, places, 3)]
        if has_spans and everything is not plain:
            scores = score(answerable, [own[0].answer for own in places])
            row += scores["exact"], scores["f1"]
        rows.append([name, *row])
    files = sum(1 for _ in folder.iterdir())
    print(f"\n{title}: {len(answerable):,} questions with an answer in {files:,} files.\n")
    print(tabulate(rows, ["", "First", "In three", "EM", "F1"], "github", ".1f"), end="\n\n")
    print(_calibration(examples, [own[0] for own in found["tfbidaf"]]), flush=True)


def _places(
    search: searchers.Searcher, examples: Sequence[Example], kept: Path | None = None
) -> list[list[Place]]:
    rows = answer_all("Asking", lambda some: [search(e.question)[:3] for e in some], examples, kept)
    return [[Place(*place) for place in row] for row in rows]


def _holding(examples: Sequence[Example], places: Sequence[Sequence[Place]], count: int) -> float:
    """The percentage of questions whose answer is in one of their first `count` passages."""
    right = [
        any(holds(example, place.file, place.passage) for place in own[:count])
        for example, own in zip(examples, places, strict=True)
    ]
    return 100 * sum(right) / len(right)


def _calibration(examples: Sequence[Example], firsts: Sequence[Place]) -> str:
    rows = []
    for low, high in itertools.pairwise(_BANDS):
        band = [(e, p) for e, p in zip(examples, firsts, strict=True) if low <= p.score < high]
        right = sum(holds(example, place.file, place.passage) for example, place in band)
        rows.append([f"{low} to {high}", len(band), right, sum(not e.answers for e, _ in band)])
    return tabulate(rows, ["First score", "Questions", "Right passage", "Unanswerable"], "github")


def _time(
    examples: Sequence[Example],
    scratch: Path,
    options: argparse.Namespace,
    reader: tuple[str, str | None],
    peer: Path,
) -> None:
    small, large = (scratch / "0", scratch / "0.index"), (scratch / "more", scratch / "more.index")
    write_folder(read_examples(options.data), large[0])
    write_folder(read_examples(options.more_articles), large[0] / "more", 9 * _bytes(small[0]))
    growth = _bytes(large[0]) / _bytes(small[0])
    print(f"\nIndexing {_bytes(small[0]) / 1e6:.1f} MB of text, and {growth:.1f} times as much:")
    sides = {"small": (searchers.indexing, *small), "large": (searchers.indexing, *large)}
    short, long = compare(sides, rounds=1).values()
    print(f"  indexing takes longer by {long.seconds / short.seconds:.2f} (target: {growth:.1f})")
    print(f"  the large index has {large[1].stat().st_size / _bytes(large[0]):.1f} times its bytes")
    questions = [example.question for example in examples[:_TIMED_QUESTIONS]]
    print(f"Asking {len(questions)} questions, one at a time:")
    workloads = {
        "tfbidaf": (searchers.asking, questions, searchers.ours, *small, *reader),
        "tfbidaf, large": (searchers.asking, questions, searchers.ours, *large, *reader),
        f"BM25, {_PEER}": (searchers.asking, questions, searchers.peer, *small, peer),
    }
    ours, grown, theirs = compare(workloads, options.rounds).values()
    print(f"  tfbidaf is faster by {theirs.seconds / ours.seconds:.2f} (target: above 1)")
    print(f"  the large folder takes longer by {grown.seconds / ours.seconds:.2f} (target: 1.5)")


def _bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.txt"))
