"""Finds an answer in its passage when the stated offset is wrong or absent."""

import bisect
import re
from collections.abc import Callable

Span = tuple[int, int]

# How other tools count the text before an answer.
_UNITS: dict[str, Callable[[str], int]] = {
    "UTF-16 units": lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
    "UTF-8 bytes": lambda text: len(text.encode("utf-8", "surrogatepass")),
    "LF line ends": lambda text: len(text) - text.count("\r\n"),
    "CRLF line ends": lambda text: len(text) + text.count("\n") - text.count("\r\n"),
}


def locate(context: str, answer: str, start: int | None) -> tuple[Span | None, str | None]:
    """Returns the answer's span, or `None` if it is absent, and the repair that it needed."""
    if start is not None and start >= 0 and context.startswith(answer, start):
        return (start, start + len(answer)), None
    loose = r"\s+".join(map(re.escape, answer.split()))
    for flags, note in ((0, ""), (re.IGNORECASE, ", in another letter case")):
        if found := _search(context, re.compile(loose, flags), start):
            return found[0].span(), found[1] + note
    return None, None


def _search(
    context: str, pattern: re.Pattern[str], start: int | None
) -> tuple[re.Match[str], str] | None:
    matches = list(pattern.finditer(context))
    if not matches:
        return None
    if start is None:
        matches = [match for match in matches if _is_whole_word(match)] or matches
        several = ", took the first of several occurrences" if len(matches) > 1 else ""
        return matches[0], f"no offset given{several}"
    if start >= 0:
        if match := pattern.match(context, start):
            return match, "answer spelled differently in the passage"
        for unit, measure in _UNITS.items():
            if match := pattern.match(context, _position(context, start, measure)):
                return match, f"offset counted with {unit}"
    return min(matches, key=lambda m: abs(m.start() - start)), "wrong offset, took the nearest"


def _position(context: str, offset: int, measure: Callable[[str], int]) -> int:
    return bisect.bisect(range(len(context) + 1), offset, key=lambda p: measure(context[:p])) - 1


def _is_whole_word(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
