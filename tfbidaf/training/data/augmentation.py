"""Varies the rows of an epoch, so that a reader meets text as people bring it."""

import functools

import numpy as np

from tfbidaf.config.schema import AugmentationConfig
from tfbidaf.text.patterns import SENTENCE_ENDS
from tfbidaf.training.data.corpus import NO_ANSWER, RIVAL, Corpus


class Augmenter:
    """Each variant is another stretch of the corpus's tokens, so none is tokenised again."""

    def __init__(self, corpus: Corpus, config: AugmentationConfig, window: int) -> None:
        self.corpus = corpus
        self.config = config
        self.window = window

    def questions(self, draw: np.random.Generator) -> np.ndarray:
        """Returns the corpus's rows, some of them with their question as it might be typed."""
        rows = self.corpus.rows.copy()
        if self.config.typed_questions:
            typed = draw.random(len(rows)) < self.config.typed_questions
            rows["question"][typed], rows["question_length"][typed] = self.corpus.typed[typed].T
        return rows

    def passages(self, rows: np.ndarray, lots: np.ndarray, draw: np.random.Generator) -> np.ndarray:
        """Rows with equal `lots`, from 0 to 1, change alike, and so keep like lengths."""
        rows, config = rows.copy(), self.config
        if (short := lots < config.excerpts).any():
            rows[short] = self._excerpts(rows[short], draw)
        if (long := lots >= 1 - config.surrounded).any():
            rows[long] = self._surrounded(rows[long], draw)
        if config.capitals:
            rows["context"][draw.random(len(rows)) < config.capitals] += self.corpus.capitals
        return rows

    def _surrounded(self, rows: np.ndarray, draw: np.random.Generator) -> np.ndarray:
        """Fills the window with the passages before and after, as a document would.

        A row without an answer stays as it is where that might bring one in: if it would gain
        text of its question's own passage, or if its question may be borrowed from a neighbour.
        """
        start, stop = rows["context"], rows["context"] + rows["context_length"]
        room = np.maximum(self.window - rows["context_length"], 0)
        before = draw.integers(room + 1)
        begin = np.maximum(start - before, 0)
        end = np.minimum(stop + room - before, self.corpus.passage_tokens)
        own = self.corpus.passages[rows["example"]]
        stays = (rows["first"] == RIVAL) & (begin < own[:, 1]) & (end > own[:, 0])
        if targets := self.corpus.targets:
            stays |= (rows["first"] == NO_ANSWER) & (targets.weight[rows["example"]] == 1)
        return _moved(rows, np.where(stays, start, begin), np.where(stays, stop, end))

    def _excerpts(self, rows: np.ndarray, draw: np.random.Generator) -> np.ndarray:
        """Keeps whole sentences: the answer's, the one most like the question, and some more."""
        bounds, start = self._sentences, rows["context"]
        stop, alike = start + rows["context_length"], self._most_alike(rows)
        first = np.where(rows["first"] >= 0, np.minimum(start + rows["first"], alike), alike)
        last = np.where(rows["first"] >= 0, np.maximum(start + rows["last"], alike), alike)
        begin = np.maximum(bounds[bounds.searchsorted(first, "right") - 1], start)
        end = np.minimum(bounds[bounds.searchsorted(last, "right")], stop)
        room = np.maximum(self.config.excerpt_tokens - (end - begin), 0)
        before = np.minimum(np.maximum(draw.integers(room + 1), room - (stop - end)), begin - start)
        middles = (bounds[1:] + bounds[:-1]) / 2
        begin = np.where(before > 0, bounds[middles.searchsorted(begin - before)], begin)
        room = np.maximum(self.config.excerpt_tokens - (end - np.maximum(begin, start)), 0)
        end = np.maximum(bounds[middles.searchsorted(end + room)], end)
        return _moved(rows, np.clip(begin, start, first), np.minimum(end, stop))

    def _most_alike(self, rows: np.ndarray) -> np.ndarray:
        """Returns a place in each row's sentence that has most of its question's rare words."""
        stems, found = self.corpus.stems, []
        counts = np.bincount(stems)
        rarity, asked = np.log(len(stems) / (counts + 1)), np.zeros(len(counts))
        sentence = self._sentences.searchsorted(np.arange(self.corpus.passage_tokens), "right")
        for place, length, question, question_length, *_ in rows.tolist():
            words, own = stems[question : question + question_length], slice(place, place + length)
            asked[words] = rarity[words]
            best = np.bincount(sentence[own] - sentence[place], asked[stems[own]]).argmax()
            asked[words] = 0
            found.append(max(self._sentences[sentence[place] + best - 1], place))
        return np.array(found)

    @functools.cached_property
    def _sentences(self) -> np.ndarray:
        """Where each sentence of the passages starts, and where the last ends."""
        words, tokens = ["", *self.corpus.words], self.corpus.tokens[: self.corpus.passage_tokens]
        is_stop = np.isin(words, list(SENTENCE_ENDS))[tokens]
        is_initial = np.array([len(word) < 3 and word.istitle() for word in words])[tokens]
        is_lower = np.array([word[:1].islower() for word in words])[tokens]
        starts = 2 + np.flatnonzero(~is_initial[:-2] & is_stop[1:-1] & ~is_lower[2:])
        return np.concatenate([[0], starts, [len(tokens)]])


def _moved(rows: np.ndarray, begin: np.ndarray, end: np.ndarray) -> np.ndarray:
    shift = np.where(rows["first"] >= 0, rows["context"] - begin, 0)
    rows["first"] += shift
    rows["last"] += shift
    rows["context"], rows["context_length"] = begin, end - begin
    return rows
