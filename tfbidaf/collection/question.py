"""Turns a question into the phrases to search for, and mends its misspelt words."""

import itertools
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tfbidaf.collection import wording
from tfbidaf.collection.index import Index
from tfbidaf.text.spelling import bare

_MOST_WORDS = 64
_MOST_CORRECTIONS = 8
# From so many letters, a word may have two swapped or one missing; any one slip; any two.
_FEWEST_LETTERS, _ONE_SLIP_LETTERS, _TWO_SLIP_LETTERS = 4, 5, 8
_STOP_WORDS = frozenset(
    """a about am an and any are arent as at be been being but by can cant could did didnt do does
    doesnt dont for from had has have he her his how i if im in into is isnt it its many me much my
    of on or our s she should so t than that the their them there these they this those to was we
    were what whats when where which who whom whose why will with wont would you your
    """.split()  # noqa: SIM905
)


class Question(NamedTuple):
    """`text` is for the ranker and the reader. `mended` maps the words changed in it to the new."""

    text: str
    phrases: list[str]
    mended: dict[str, str]


def understand(question: str, index: Index, is_english: Callable[[str], bool]) -> Question:
    """A word that is neither in the index nor English is also searched for as its nearest.

    Only one slip in a word in lower case also changes the text. A name, or a word that differs
    more, may mean something else, and then the passage must not score as if it were asked for.
    """
    text = wording.searchable(question)
    words = wording.WORD.findall(text)
    unknown = (
        word
        for word in dict.fromkeys(words)
        if len(word) >= _FEWEST_LETTERS and word.isalpha() and word.lower() not in _STOP_WORDS
        if not is_english(bare(word)) and not index.files_with(bare(word))
    )
    nearest, mended = {}, {}
    for word in itertools.islice(unknown, _MOST_CORRECTIONS):
        if found := _nearest(bare(word), index):
            nearest[word], slips = found
            if slips == 1 and word.islower():
                mended[word] = nearest[word]

    def mend(word: re.Match[str]) -> str:
        return mended.get(word[0], word[0])

    searched = [word.lower() for word in (*words, *nearest.values())]
    return Question(wording.WORD.sub(mend, text), _phrases(searched), mended)


def _nearest(word: str, index: Index) -> tuple[str, int] | None:
    """Of the words with the fewest slips, prefers one that starts alike, then the commonest."""
    from rapidfuzz import distance, process

    most = 2 if len(word) >= _TWO_SLIP_LETTERS else 1
    known = index.words(len(word) - most, len(word) + most)
    near = process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=most, limit=20)
    ranked = sorted(
        (int(slips), other[0] != word[0], -index.files_with(other), other)
        for other, slips, _ in near
        if len(word) >= _ONE_SLIP_LETTERS or Counter(word) <= Counter(other)
    )
    return (ranked[0][-1], ranked[0][0]) if ranked else None


def _phrases(words: list[str]) -> list[str]:
    telling = [word for word in words if word not in _STOP_WORDS] or words
    return list(dict.fromkeys(telling))[:_MOST_WORDS]
