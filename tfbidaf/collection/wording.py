"""The form in which passages and questions are searched and ranked. People see the original."""

import re
import unicodedata
from pathlib import PurePath

from tfbidaf.documents.excerpts import COLOUR
from tfbidaf.text.spelling import bare, lower_case_words

WORD = re.compile(r"[^\W_]+")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-‐][ \t]*\r?\n[ \t]*([a-z]+)")
_UNSEEN = re.compile(r"\xad(?:[ \t]*\r?\n[ \t]*)?|[\u200b-\u200d\u2060\ufeff]")
_RULE = re.compile(r"([-=_*~#.·─])(?: ?\1){3,}")  # An underline, or a row of dots.


def storable(text: str) -> str:
    """Turns each lone surrogate, which UTF-8 cannot hold, into "?"."""
    return text.encode(errors="replace").decode()


def searchable(text: str) -> str:
    """Returns it on one line, with broken words mended and ligatures spelt out."""
    text = unicodedata.normalize("NFKC", _UNSEEN.sub("", COLOUR.sub("", storable(text))))
    return " ".join(_RULE.sub(" ", _BROKEN_WORD.sub(_mended, text)).replace("\0", " ").split())


def _mended(broken: re.Match[str]) -> str:
    left, right = broken.groups()
    known = lower_case_words()
    is_compound = {left.lower(), right} <= known and (left + right).lower() not in known
    return f"{left}-{right}" if is_compound else left + right


def topic(path: str, heading: str | None) -> str:
    """What a passage is about but may not say: its file's name, and its heading."""
    name = PurePath(path.removesuffix(".gz").removesuffix(".xz"))
    stem = name.stem if name.suffix[1:].isalpha() else name.name
    return searchable(": ".join(filter(None, (re.sub("[-_]", " ", stem), heading))))


def spellings(text: str) -> set[str]:
    """The words that a misspelt one may be corrected to."""
    return {bare(word) for word in set(WORD.findall(text)) if word.isalpha() and len(word) <= 40}
