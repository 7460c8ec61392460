"""Finds the windows most easily mistaken for the one that answers a question.

A softmax shared between a question's own window and such a rival makes logits comparable across
the windows of a document (Clark & Gardner 2018).
"""

import numpy as np

from tfbidaf.training.data.corpus import Corpus

NONE = -1
_RIVALS = 4
_QUESTIONS_AT_ONCE = 256


def find_rivals(corpus: Corpus) -> np.ndarray:
    """Returns `[rows, 4]` indices into `corpus.windows`, best first, padded with `NONE`.

    A rival is a window of the same document that shares rare words with the question, and that
    does not hold the answer's text. Unanswerable questions have none.
    """
    tokens = corpus.stems
    rivals = np.full((len(corpus.rows), _RIVALS), NONE)
    windows_of = _groups(corpus.window_documents)
    for document, members in _groups(corpus.row_documents).items():
        members = members[corpus.rows["first"][members] >= 0]
        windows = windows_of[document]
        texts = [tokens[place : place + length] for place, length in corpus.windows[windows]]
        packed = [text.tobytes() for text in texts]
        for at in range(0, len(members), _QUESTIONS_AT_ONCE):
            chunk = members[at : at + _QUESTIONS_AT_ONCE]
            rows = corpus.rows[chunk].tolist()
            rankings = _rank([tokens[row[2] : row[2] + row[3]] for row in rows], texts)
            for member, (place, *_, first, last, _), ranking in zip(
                chunk, rows, rankings, strict=True
            ):
                answer = tokens[place + first : place + last + 1].tobytes()
                found = [windows[w] for w in ranking if answer not in packed[w]][:_RIVALS]
                rivals[member, : len(found)] = found
    return rivals


def _rank(questions: list[np.ndarray], texts: list[np.ndarray]) -> list[list[int]]:
    """Returns for each question the texts that share most with it, rare words counting most."""
    terms = np.unique(np.concatenate(questions))

    def holds(arrays: list[np.ndarray]) -> np.ndarray:
        owners = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
        flat = np.concatenate(arrays)
        places = terms.searchsorted(flat).clip(max=len(terms) - 1)
        known = terms[places] == flat
        table = np.zeros((len(arrays), len(terms)), np.float32)
        table[owners[known], places[known]] = 1
        return table

    in_text = holds(texts)
    rarity = np.log((1 + len(texts)) / (1 + in_text.sum(axis=0)))
    scores = (holds(questions) * rarity) @ in_text.T
    return np.argsort(-scores.round(3), axis=1, kind="stable")[:, : 3 * _RIVALS].tolist()


def _groups(labels: np.ndarray) -> dict[int, np.ndarray]:
    order = np.argsort(labels, kind="stable")
    names, starts = np.unique(labels[order], return_index=True)
    return dict(zip(names.tolist(), np.split(order, starts[1:]), strict=True))
