"""Mends the slips of the finger in a question."""

import re
import string
from collections.abc import Callable, Iterator, Sequence

from tfbidaf.data.typed import BESIDE
from tfbidaf.text.spelling import bare

MOST_LETTERS = 20
MENDABLE = f"[a-z]{{3,{MOST_LETTERS}}}"  # Not what is written as a name, a code or an abbreviation.
UNRANKED = 2**31 - 1

_MENDABLE = re.compile(MENDABLE)


def mend_slips(
    question: list[str], passages: Sequence[list[str]], rank: Callable[[str], int]
) -> list[str]:
    """Replaces each word that neither the model nor a passage has with one that is a slip away.

    A word of the passages is preferred, and then the one with the lowest `rank`, which is
    `UNRANKED` for a word that the model does not know.
    """
    unknown = {word for word in question if _MENDABLE.fullmatch(word) and rank(word) == UNRANKED}
    if not unknown:
        return question
    written = set(map(bare, set().union(*passages)))
    mended = {
        word: min((word, *_meant(word)), key=lambda each: (each not in written, rank(each)))
        for word in unknown - written
    }
    return [mended.get(word, word) for word in question]


def _meant(word: str) -> Iterator[str]:
    """A letter too many, two swapped, the key beside the right one, or a letter left out.

    Any other change, or one of the first letter, too often makes another word: "nitrite" is not
    "nitrate", nor "methanol" "ethanol".
    """
    for at in range(1, len(word) + 1):
        before, letter, after = word[:at], word[at : at + 1], word[at + 1 :]
        yield before + after
        yield before + after[:1] + letter + after[1:]
        yield from (before + key + after for key in BESIDE.get(letter, ""))
        yield from (before + key + letter + after for key in string.ascii_lowercase)
