"""Answers questions from Python."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypedDict

import tensorflow as tf

from tfbidaf import limits, runtime
from tfbidaf.answering.graph import NO_PASSAGE, Arrays
from tfbidaf.console import progress
from tfbidaf.errors import TfbidafError

_QUESTIONS_AT_ONCE = 32
_CHARACTERS_AT_ONCE = 100_000

Query = tuple[str, Sequence[str]]  # A question and its passages.


class Answer(TypedDict):
    """`context[start:end] == answer`, in code points. No answer is `""` at 0, 0."""

    answer: str
    score: float
    start: int
    end: int


class PassageAnswer(Answer):
    """An answer, with the index of the passage that it is from."""

    passage: int


class Reader:
    """Answers questions from raw text. Get one from `tfbidaf.load` or `tfbidaf.train`."""

    def __init__(self, search: Callable[..., Arrays]) -> None:
        self._search = search

    def __call__(
        self, question: str | Sequence[str], context: str | Sequence[str], top_k: int | None = None
    ) -> Any:
        """Returns an `Answer`, or with `top_k` a list of the best ones.

        Lists give a list with a result for each pair. A single string goes with every item of
        the other list.
        """
        questions, contexts = _texts(question, "question"), _texts(context, "context")
        if isinstance(question, str):
            questions *= len(contexts)
        elif isinstance(context, str):
            contexts *= len(questions)
        if len(questions) != len(contexts):
            raise TfbidafError(
                f"There are {len(questions)} questions and {len(contexts)} contexts. "
                "Give one context for each question, or one for all."
            )
        queries = [(asked, [passage]) for asked, passage in zip(questions, contexts, strict=True)]
        ranked = [
            [
                Answer(answer=a["answer"], score=a["score"], start=a["start"], end=a["end"])
                for a in r
            ]
            for r in self._answer(queries, 1 if top_k is None else top_k)
        ]
        results = [answers[0] for answers in ranked] if top_k is None else ranked
        return results[0] if isinstance(question, str) and isinstance(context, str) else results

    def search(self, question: str, passages: Sequence[str], top_k: int = 1) -> list[PassageAnswer]:
        """Returns the best answers over all `passages`, with scores that can be compared."""
        texts = _texts(passages, "passages")
        if not isinstance(question, str) or not texts:
            raise TfbidafError("search takes one question and at least one passage.")
        return self._answer([(question, texts)], top_k)[0]

    def _answer(self, queries: Sequence[Query], k: int) -> list[list[PassageAnswer]]:
        limits.check_top_k(k)
        for question, passages in queries:
            limits.check_question(question)
            for passage in passages:
                limits.check_document(passage)
        if len(queries) == 1:
            return self._run(queries, k)
        batches = list(_batches(queries))
        results: dict[int, list[PassageAnswer]] = {}
        pool = ThreadPoolExecutor(runtime.cores())
        try:
            done = pool.map(lambda batch: self._run([queries[i] for i in batch], k), batches)
            with progress("Answering", total=len(queries), unit=" questions") as bar:
                for batch, answers in zip(batches, done, strict=True):
                    results.update(zip(batch, answers, strict=True))
                    bar.update(len(batch))
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the whole queue.
        return [results[index] for index in range(len(queries))]

    def _run(self, queries: Sequence[Query], k: int) -> list[list[PassageAnswer]]:
        passages = [passage for _, own in queries for passage in own]
        owners = [number for number, (_, own) in enumerate(queries) for _ in own]
        found = self._search(
            _tensor([question for question, _ in queries]),
            _tensor(passages),
            tf.constant(owners),
            tf.constant(k),
        )
        columns = [found[name].numpy().tolist() for name in ("passage", "start", "end", "score")]
        results = []
        for number, spans in enumerate(zip(*columns, strict=True)):
            base = owners.index(number)
            answers = [
                PassageAnswer(
                    answer=passages[at][start:end], score=p, start=start, end=end, passage=at - base
                )
                for at, start, end, p in zip(*spans, strict=True)
                if at != NO_PASSAGE
            ]
            nothing = PassageAnswer(answer="", score=0.0, start=0, end=0, passage=0)
            results.append(answers or [nothing])
        return results


def _texts(value: str | Sequence[str], name: str) -> list[str]:
    texts = list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise TfbidafError(f"{name} must be a string or a list of strings, not {value!r:.60}.")
    return [str(text) for text in texts]


def _tensor(texts: list[str]) -> tf.Tensor:
    # A lone surrogate becomes one question mark, so the offsets still hold.
    return tf.constant([text.encode(errors="replace") for text in texts])


def _batches(queries: Sequence[Query]) -> Iterator[list[int]]:
    """Groups the indices of queries of like length, so that little of a batch is padding."""
    sizes = [sum(map(len, passages)) for _, passages in queries]
    batch: list[int] = []
    for index in sorted(range(len(queries)), key=sizes.__getitem__):
        if len(batch) == _QUESTIONS_AT_ONCE or len(batch) * sizes[index] > _CHARACTERS_AT_ONCE:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
