"""Tokenises the training examples once, and labels a window for each."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfbidaf.config.schema import TextConfig
from tfbidaf.console import progress
from tfbidaf.data.examples import Example, Tally
from tfbidaf.errors import TfbidafError
from tfbidaf.text import windows
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.word_table import STEM_LETTERS, number

# One question with one window of a passage. `context` and `question` are places in
# `Corpus.tokens`; `first` and `last` are the answer's tokens within the window, inclusive;
# `example` is an index into `Corpus.ids`.
_COLUMNS = ("context", "context_length", "question", "question_length", "first", "last", "example")
ROW = np.dtype([(name, np.int32) for name in _COLUMNS])
# In place of `first` and `last`:
FILLER = -1  # The row only fills up a batch.
NO_ANSWER = -2  # The question is unanswerable.
RIVAL = -3  # The answer is in another row's window.

Stretch = tuple[int, int]  # A place in `Corpus.tokens`, and a length.


class Targets(NamedTuple):
    """What a teacher says about each example, and the `weight` that this has beside the label."""

    places: np.ndarray  # Of the likeliest starts and ends in `Corpus.tokens`, `[examples, 2, K]`.
    shares: np.ndarray  # Their probabilities, if there is an answer.
    answerable: np.ndarray
    weight: np.ndarray


@dataclasses.dataclass(frozen=True)
class Corpus:
    """The training text as integers.

    Attributes:
        words: The distinct tokens.
        tokens: All passages and questions end to end, as 1 + the index into `words`.
        offsets: Each token's start and end in its own text, in code points, `[2, tokens]`.
        ids: The id of each example, skipped ones too.
        rows: A `ROW` for each usable example.
        row_documents: The article of each row or, where it has no title, its passage.
        windows: Place and length of every window of every passage, `[windows, 2]`.
        window_documents: The article or passage of each window.
        passages: Where each example's passage begins and ends, `[examples, 2]`.
        typed: Place and length of each row's question as it might be typed, `[rows, 2]`.
        capitals: The place of a copy of all passages, as they are read when in capitals.
            `variants.add_variants` appends this and the typed questions. They have no offsets.
    """

    words: list[str]
    tokens: np.ndarray
    offsets: np.ndarray
    ids: list[str]
    rows: np.ndarray
    row_documents: np.ndarray
    windows: np.ndarray
    window_documents: np.ndarray
    passages: np.ndarray
    typed: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros((0, 2), np.int32))
    capitals: int = 0
    targets: Targets | None = None

    @functools.cached_property
    def passage_tokens(self) -> int:
        """How many of the first tokens are those of passages."""
        return int(self.passages.max())

    def counts(self) -> dict[str, int]:
        """Variants do not count, so that a slip gets no place in the vocabulary."""
        counts = np.bincount(self.tokens[: self.offsets.shape[1]])[1:].tolist()
        return dict(zip(self.words, counts, strict=False))

    @functools.cached_property
    def stems(self) -> np.ndarray:
        """A number for each token, equal for those that begin alike."""
        stem_of = [0, *number({}, (word.lower()[:STEM_LETTERS] for word in self.words))]
        return np.array(stem_of, np.int32)[self.tokens]


def encode(
    examples: Sequence[Example], config: TextConfig, tally: Tally, abstains: bool = False
) -> Corpus:
    documents: dict[str, int] = {}
    passages = {
        example.context: documents.setdefault(example.title or example.context, len(documents))
        for example in examples
    }
    passage_at = {context: at for at, context in enumerate(passages)}
    words, tokens, spans, splits = _tokenize([*passages, *(e.question for e in examples)])
    lengths = np.diff(splits)
    cuts = [
        (splits[at] + window.start, window.length, window.owned_from, document)
        for at, document in enumerate(passages.values())
        for window in windows.cut(int(lengths[at]), config)
    ]
    places, sizes, owned_from, window_documents = np.array(cuts, np.int32).reshape(-1, 4).T.copy()
    owned_from += places

    rows, row_documents = [], []
    for index, example in enumerate(examples):
        text = len(passages) + index
        begin, end = splits[passage_at[example.context] :][:2]
        start, stop = example.span or (0, 0)
        first = begin + spans[1, begin:end].searchsorted(start, "right")
        last = begin + spans[0, begin:end].searchsorted(stop) - 1
        size = last - first + 1 if example.answers else end - begin
        if reason := _flaw(example, lengths[text], size, config, abstains):
            tally.add(f"skipped: {reason}", example.id)
            continue
        if lengths[text] > config.question_tokens:
            tally.add(f"cut: question over {config.question_tokens} tokens", example.id)
        question = splits[text], min(lengths[text], config.question_tokens)
        if example.answers:
            window = owned_from.searchsorted(np.int32(first), "right") - 1
            place, length = places[window], sizes[window]
            if last >= place + length:  # A long answer: move the window on until it fits.
                length = max(length, last - first + 1)
                place = last + 1 - length
            rows.append((place, length, *question, first - place, last - place, index))
        else:
            own = slice(*places.searchsorted(np.array([begin, end], places.dtype)))
            choices = list(zip(places[own], sizes[own], strict=True))
            place, length = _most_alike(tokens, choices, question)
            rows.append((place, length, *question, NO_ANSWER, NO_ANSWER, index))
        row_documents.append(passages[example.context])
    if not rows:
        tally.report()
        raise TfbidafError("No example is left to train on: all were skipped, as listed above.")
    return Corpus(
        words,
        tokens,
        spans,
        [example.id for example in examples],
        np.array(rows, ROW),
        np.array(row_documents),
        np.stack([places, sizes], axis=1),
        window_documents,
        np.array([splits[passage_at[example.context] :][:2] for example in examples]),
    )


def _most_alike(tokens: np.ndarray, windows: list[Stretch], question: Stretch) -> Stretch:
    """The window that most tempts a reader to answer: it has most of the question's words."""
    if len(windows) == 1:
        return windows[0]
    asked = tokens[question[0] :][: question[1]]
    return max(windows, key=lambda window: np.isin(asked, tokens[window[0] :][: window[1]]).sum())


def _flaw(
    example: Example, question_tokens: int, answer_tokens: int, config: TextConfig, abstains: bool
) -> str:
    """For an unanswerable question, `answer_tokens` counts the passage."""
    if not example.answers and not abstains:
        return "unanswerable, and the reader always answers"
    if example.answers and example.span is None:
        return "answer not in the passage"
    if not question_tokens:
        return "empty question"
    if not example.answers:
        return "" if answer_tokens else "empty passage"
    if answer_tokens < 1:
        return "answer has no visible character"
    if answer_tokens > config.context_tokens:
        return f"answer longer than a window of {config.context_tokens} tokens"
    return ""


def _tokenize(texts: list[str]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Returns distinct words, all tokens, their `[2, tokens]` offsets, and each text's place."""
    rows: dict[str, int] = {}
    tokens, spans = [], []
    for text in progress("Tokenising", iterable=texts, unit=" texts"):
        found = tokenize(text)
        tokens.append(np.array(number(rows, found.words), np.int32))
        spans.append(np.array([found.starts, found.ends]))
    splits = np.cumsum([0, *map(len, tokens)], dtype=np.int32)
    return list(rows), np.concatenate(tokens), np.concatenate(spans, axis=1), splits
