"""Cuts a document into passages of whole sentences, at the breaks that its author made."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from tfbidaf.documents import excerpts
from tfbidaf.documents.document import Document

MOST_WORDS = 120
MOST_CHARACTERS = 2_000  # For text with few spaces, or very many.
_USUAL_WORDS = 70
_SHORT_WORDS = 12  # A paragraph up to this long, with no full stop, introduces what follows.
_TINY_WORDS = 8
_STRETCH = 20_000  # Characters in which sentences are sought at once.

# What it costs to start a passage at each kind of break. A passage of no words, or of twice the
# usual number, costs 1.
_SECTION, _PARAGRAPH, _SENTENCE, _AFTER_LEAD_IN, _INSIDE_SENTENCE = -9.0, -0.15, 0.25, 0.8, 1.0

_LINE_END = re.compile(r"\r\n?|\n")
_FINER_CUTS = tuple(
    map(re.compile, (r"(?<=[;:,])\s|[\r\n]+", r"\s+", rf"(?s).{{{MOST_CHARACTERS}}}"))
)

T = TypeVar("T")


class Passage(NamedTuple):
    """`document` holds its text, and places offsets in that. `gap` is the white space after it."""

    start: int
    document: Document
    gap: str


class _Unit(NamedTuple):
    """A sentence, or a part of one that is too long. `cost` is that of a cut before it."""

    start: int
    end: int
    words: int
    cost: float


def cut(document: Document) -> list[Passage]:
    """The passages do not overlap, and leave out nothing but white space."""
    text = document.text
    spans = _cheapest_spans(_thinned(_units(document)))
    lines = document.lines
    if document.is_verbatim:
        lines = [*zip([0, *(end.end() for end in _LINE_END.finditer(text))], itertools.count(1))]
    passages = []
    for (start, end), (following, _) in itertools.pairwise([*spans, (len(text), 0)]):
        part = Document(
            text[start:end],
            _within(document.pages, start, end),
            _within(lines, start, end),
            _within(document.headings, start, end),
        )
        passages.append(Passage(start, part, text[end:following]))
    return passages


def _within(marks: Sequence[tuple[int, T]], start: int, end: int) -> list[tuple[int, T]]:
    first, last = (bisect.bisect_right(marks, at, key=lambda m: m[0]) for at in (start, end - 1))
    return [(max(0, at - start), value) for at, value in marks[max(0, first - 1) : last]]


def _units(document: Document) -> Iterator[_Unit]:
    text = document.text
    sections = {start for start, _ in document.headings}
    blanks = (blank.end() for blank in excerpts.BLANK_LINE.finditer(text))
    follows_heading = follows_lead_in = False
    for left, right in _trimmed(text, sorted({0, *blanks, *sections, len(text)})):
        if left in sections and not follows_heading:
            cost = _SECTION
        else:
            cost = _AFTER_LEAD_IN if follows_heading or follows_lead_in else _PARAGRAPH
        for sentence in _trimmed(text, [*_sentence_starts(text, left, right), right]):
            for start, end, words in _parts(text, *sentence):
                yield _Unit(start, end, words, cost)
                cost = _INSIDE_SENTENCE
            cost = _SENTENCE
        follows_heading = left in sections and document.place(left).heading is not None
        is_short = len(text[left:right].split(maxsplit=_SHORT_WORDS)) <= _SHORT_WORDS
        follows_lead_in = text[right - 1] == ":" or (is_short and text[right - 1] not in ".!")


def _sentence_starts(text: str, left: int, right: int) -> list[int]:
    starts = [left]
    while right - left > _STRETCH:
        starts += excerpts.sentence_starts(text, left, left + _STRETCH)[1:]
        left = starts[-1] if starts[-1] > left else left + _STRETCH
    return starts + excerpts.sentence_starts(text, left, right)[1:]


def _parts(text: str, start: int, end: int, depth: int = 0) -> Iterator[tuple[int, int, int]]:
    """Splits what cannot be a passage: at clauses and lines, then at words, then anywhere."""
    if end - start <= MOST_CHARACTERS and (words := len(text[start:end].split())) <= MOST_WORDS:
        yield start, end, words
        return
    cuts = [found.end() for found in _FINER_CUTS[depth].finditer(text, start, end)]
    for part in _trimmed(text, [start, *cuts, end]):
        yield from _parts(text, *part, depth + 1)


def _trimmed(text: str, cuts: Sequence[int]) -> Iterator[tuple[int, int]]:
    for start, end in itertools.pairwise(cuts):
        if length := len((piece := text[start:end]).strip()):
            first = end - len(piece.lstrip())
            yield first, first + length


def _thinned(units: Iterable[_Unit]) -> list[_Unit]:
    """Joins runs of tiny units, such as a list of words, whose cuts would take long to weigh."""
    kept: list[_Unit] = []
    for unit in units:
        last = kept[-1] if kept else None
        if (
            last
            and last.words + unit.words <= _TINY_WORDS
            and unit.end - last.start <= MOST_CHARACTERS
            and unit.cost >= max(last.cost, _PARAGRAPH)
        ):
            kept[-1] = _Unit(last.start, unit.end, last.words + unit.words, last.cost)
        else:
            kept.append(unit)
    return kept


def _cheapest_spans(units: Sequence[_Unit]) -> list[tuple[int, int]]:
    """Chooses all cuts together, as a typesetter chooses line breaks."""
    best = [(0.0, 0)]  # For the first n units: the least cost, and the last passage's first unit.
    for last, closing in enumerate(units):
        words, choices = 0, []
        for first in range(last, -1, -1):
            opening = units[first]
            words += opening.words
            if words > MOST_WORDS or closing.end - opening.start > MOST_CHARACTERS:
                break
            choices.append((best[first][0] + opening.cost + (words / _USUAL_WORDS - 1) ** 2, first))
        best.append(min(choices))
    spans, count = [], len(units)
    while count:
        first = best[count][1]
        spans.append((units[first].start, units[count - 1].end))
        count = first
    return spans[::-1]
