"""Rewrites a question as people type it into a search box."""

import random

import regex

SLIP_SHARE = 1 / 3
_PUNCTUATION = regex.compile(r"""[?!"“”]|[.,;:](?=\s|$)""")
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
BESIDE = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _ROWS
    for at, key in enumerate(row)
}
# Without a negation, or a word such as "when", it would be another question.
_FILLERS = {
    *("a", "an", "the", "that", "this", "it", "its", "there", "what", "which"),
    *("is", "are", "was", "were", "be", "been", "do", "does", "did", "has", "have", "had"),
    *("of", "in", "on", "at", "to", "for", "by", "with", "from"),
}


def typed(question: str, draw: random.Random) -> str:
    """Returns it in lower case and without punctuation. One time in three, a word has a slip."""
    words = _PUNCTUATION.sub("", question.lower()).split()
    long = [at for at, word in enumerate(words) if len(word) > 3 and word.isalpha()]
    if long and draw.random() < SLIP_SHARE:
        at = draw.choice(long)
        words[at] = _slip(words[at], draw)
    return " ".join(words) or question


def keywords(question: str) -> str:
    """Drops its small words, if two others are left."""
    kept = [word for word in question.split() if word.lower() not in _FILLERS]
    return " ".join(kept) if len(kept) > 1 else question


def _slip(word: str, draw: random.Random) -> str:
    at = draw.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    dropped, doubled, swapped = after, 2 * letter + after, after[0] + letter + after[1:]
    missed = draw.choice(BESIDE.get(letter, letter)) + after
    return before + draw.choice([dropped, doubled, swapped, missed])
