"""Short pieces of a document that are safe to print."""

import re

SENTENCE_CHARACTERS = 300
_REACH = 2_000  # How far to look for a sentence's ends.
BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[^\S\r\n]*(?:\r\n?|\n)")
_WRAPPED_HYPHEN = re.compile(r"(?<=\w-)[ \t]*[\r\n]+[ \t]*(?=\w)")
_OTHER_SPACE = re.compile(r"[^\S ]")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Control codes, and the marks that turn the rest of a terminal's line round.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Returns `text` on one line, with nothing that a terminal would take as a command."""
    return " ".join(_UNPRINTABLE.sub(" ", COLOUR.sub("", text)).split())


def unwrapped(text: str) -> str:
    """As `printable`, and with no space in a word that was hyphenated at a line's end."""
    return printable(_WRAPPED_HYPHEN.sub("", text).replace("\xad", ""))


def place(page: int | None, line: int | None, heading: str | None) -> str:
    """Returns `page 2, under "Notice"`, or as much of that as there is."""
    parts = [
        page and f"page {page}",
        line and f"line {line}",
        heading and f'under "{printable(heading)}"',
    ]
    return ", ".join(part for part in parts if part)


def sentence_starts(text: str, left: int, right: int) -> list[int]:
    """Where the sentences of the paragraph `text[left:right]` start."""
    import sentencex

    # One character for one, so that offsets hold. A lone surrogate becomes "?".
    paragraph = _OTHER_SPACE.sub(" ", text[left:right]).encode(errors="replace").decode()
    return [left + s["start_index"] for s in sentencex.get_sentence_boundaries("en", paragraph)]


def sentence_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a span to whole sentences, within its paragraph."""
    left, right = max(0, start - _REACH), min(len(text), end + _REACH)
    left = max((blank.end() for blank in BLANK_LINE.finditer(text, left, start)), default=left)
    if blank := BLANK_LINE.search(text, end, right):
        right = blank.start()
    cuts = sentence_starts(text, left, right)
    return (
        max((cut for cut in cuts if cut <= start), default=left),
        min((cut for cut in cuts if cut >= end), default=right),
    )


def sentence(text: str, start: int, end: int) -> str:
    """The printable sentence around a span. Of a long one, the part nearest to the span."""
    left, right = sentence_span(text, start, end)
    whole = unwrapped(text[left:right])
    if len(whole) <= SENTENCE_CHARACTERS:
        return whole
    before, length = len(unwrapped(text[left:start])), len(unwrapped(text[start:end]))
    margin = max(0, SENTENCE_CHARACTERS - length) // 2
    first = max(0, min(before - margin, len(whole) - SENTENCE_CHARACTERS))
    last = first + SENTENCE_CHARACTERS
    part = whole[first:last]
    if first:
        part = "..." + re.sub(r"^\S{0,20} ", "", part)
    if last < len(whole):
        part = re.sub(r" \S{0,20}$", "", part) + "..."
    return part
