"""Favours the windows of a long text that are near its question's rare words.

A model sees one window at a time, so it cannot tell which words are rare in the whole text.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from tfbidaf.config.schema import TextConfig
from tfbidaf.text.word_table import stem

REACH = 40  # In tokens, each way.


def word_prior(question: list[str], passages: Sequence[list[str]], text: TextConfig) -> np.ndarray:
    """Returns the log-weight of each token of the passages, laid end to end.

    Each stem of the question lifts the tokens within its reach once: the fewer they are, the more.
    """
    bounds = np.cumsum([0, *map(len, passages)])
    total, window = bounds[-1], text.context_tokens
    steps = np.zeros(total + 1)
    if total > window:
        for places in _places(set(map(stem, question)), passages):
            passage = bounds.searchsorted(places, "right")
            ends = np.minimum(places + REACH + 1, bounds[passage])
            begins = np.maximum(places - REACH, bounds[passage - 1])
            begins[1:] = np.maximum(begins[1:], ends[:-1])
            rarity = np.log((total + window) / ((ends - begins).sum() + window))
            np.add.at(steps, begins, rarity)
            np.add.at(steps, ends, -rarity)
    return (text.word_prior * steps.cumsum()[:-1]).astype(np.float32)


def window_lifts(logits: np.ndarray, prior: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Returns what to add to the logits, `[2, tokens]`, of windows that own `sizes` tokens.

    A window gains the probability that the prior would give it, but its tokens keep their shares:
    among words that it saw together, the model is the better judge.
    """
    firsts = np.cumsum([0, *sizes[:-1]])
    after, before = (np.logaddexp.reduceat(x, firsts, axis=1) for x in (logits + prior, logits))
    return (after - before).repeat(sizes, axis=1)


def _places(stems: set[str], passages: Sequence[list[str]]) -> list[np.ndarray]:
    wanted = {word: own for word in set().union(*passages) if (own := stem(word)) in stems}
    places = defaultdict(list)
    for at, word in enumerate(chain.from_iterable(passages)):
        if word in wanted:
            places[wanted[word]].append(at)
    return [np.array(own) for own in places.values()]
