"""Cuts a passage into overlapping windows, each at most `context_tokens` long."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfbidaf.config.schema import TextConfig
from tfbidaf.text.patterns import SENTENCE_ENDS
from tfbidaf.text.tokenizer import Tokens

_SENTENCE_ENDS = frozenset(SENTENCE_ENDS)


class Window(NamedTuple):
    """Each token is owned by one window: that in which it has the most text around it."""

    start: int  # In tokens from the start of the passage.
    length: int
    owned_from: int  # In tokens from the start of the window.
    owned_to: int  # Exclusive.


def cut(tokens: int, config: TextConfig) -> list[Window]:
    """Returns the fewest windows that cover the tokens, all of about one length."""
    overlap = config.window_overlap
    if tokens <= config.context_tokens:
        return [Window(0, tokens, 0, tokens)] if tokens else []
    count = math.ceil((tokens - overlap) / (config.context_tokens - overlap))
    stride = math.ceil((tokens - overlap) / count)
    windows = []
    for place in range(count):
        length = min(stride + overlap, tokens - place * stride)
        owned_to = length if place == count - 1 else stride + overlap // 2
        windows.append(Window(place * stride, length, overlap // 2 if place else 0, owned_to))
    return windows


def for_answering(passage: Tokens, config: TextConfig) -> list[Window]:
    """Cuts each section on its own, since a model reads best what begins where a paragraph does."""
    bounds = [0, *_section_ends(passage, config), len(passage.words)]
    return [
        window._replace(start=begin + window.start)
        for begin, end in pairwise(bounds)
        for window in cut(end - begin, config)
    ]


def _section_ends(passage: Tokens, config: TextConfig) -> list[int]:
    """Short blocks, such as headings, stay with what follows, and so does a list's lead-in."""
    least, total = config.paragraph_tokens, len(passage.words)
    if least is None or total <= config.context_tokens:
        return []
    ends = np.flatnonzero(np.diff(passage.blocks)) + 1
    ends = ends[(np.diff(ends, prepend=0) >= least) & (total - ends >= least)]
    return [end for end in ends.tolist() if passage.words[end - 1] in _SENTENCE_ENDS]
