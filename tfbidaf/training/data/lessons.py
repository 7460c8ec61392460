"""What a teacher says about each question. It is computed once, and kept in the user's cache."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence

import numpy as np
import platformdirs

from tfbidaf.answering.distributions import Distribution, log_softmax
from tfbidaf.console import progress
from tfbidaf.data.examples import Example, digest
from tfbidaf.errors import TfbidafError
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.training.teachers import Teacher

FORMAT_VERSION = 1
KEPT = 16
# `offsets` are those of the likeliest starts and ends, in code points, and `shares` are their
# probabilities if there is an answer. `answerable` is NaN from a teacher that always answers.
LESSON = np.dtype(
    [("offsets", "<i4", (2, KEPT)), ("shares", "<f4", (2, KEPT)), ("answerable", "<f4")]
)
_QUESTIONS_AT_ONCE = 256  # An interruption loses no more.
_BUSY_SECONDS = 60


def lessons_of(teacher: Teacher, examples: Sequence[Example]) -> np.ndarray:
    """Returns a `LESSON` for each. The cache holds numbers and hashes, and none of the text."""
    keys = [digest([example.question, example.context]) for example in examples]
    with _cache(teacher) as cache:
        wanted = set(keys)
        known = {key: row for key, row in cache.execute("SELECT * FROM lessons") if key in wanted}
        new = list({k: e for k, e in zip(keys, examples, strict=True) if k not in known}.items())
        if new:
            teach = teacher.open()
            with progress("Asking the teacher", total=len(new), unit=" questions") as bar:
                for at in range(0, len(new), _QUESTIONS_AT_ONCE):
                    some = dict(new[at : at + _QUESTIONS_AT_ONCE])
                    fit = {key: example for key, example in some.items() if _has_words(example)}
                    rows = dict.fromkeys(some, np.zeros((), LESSON).tobytes())
                    rows |= zip(
                        fit, map(_lesson, fit.values(), teach([*fit.values()])), strict=True
                    )
                    with cache:
                        cache.executemany("REPLACE INTO lessons VALUES (?, ?)", rows.items())
                    known |= rows
                    bar.update(len(some))
    return np.frombuffer(b"".join(known[key] for key in keys), LESSON)


def _has_words(example: Example) -> bool:
    return all(tokenize(text).words for text in (example.question, example.context))


def _lesson(example: Example, belief: Distribution) -> bytes:
    tokens, lesson = tokenize(example.context), np.zeros((), LESSON)
    visible = np.where(tokens.ends > tokens.starts, belief.tokens, -np.inf)
    for side, (logs, offsets) in enumerate(zip(log_softmax(visible), tokens[1:3], strict=True)):
        best = np.argsort(-logs, kind="stable")[:KEPT]
        lesson["offsets"][side, : len(best)] = offsets[best]
        lesson["shares"][side, : len(best)] = np.exp(logs[best])
    lesson["answerable"] = np.nan if belief.none is None else belief.answerable()
    return lesson.tobytes()


@contextlib.contextmanager
def _cache(teacher: Teacher) -> Iterator[sqlite3.Connection]:
    folder = platformdirs.user_cache_path("tfbidaf", ensure_exists=True)
    path = folder / f"lessons-{FORMAT_VERSION}-{teacher.digest()}.sqlite"
    try:
        with contextlib.closing(sqlite3.connect(path, _BUSY_SECONDS)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS lessons (key TEXT PRIMARY KEY, lesson BLOB)")
            yield cache
    except sqlite3.Error as error:
        raise TfbidafError(
            f"Cannot keep the teacher's answers in {path}: {error}. Delete that file, or make room."
        ) from None
