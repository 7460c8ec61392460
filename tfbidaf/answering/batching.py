"""Answers many questions in batches of like length, on every core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import tensorflow as tf

from tfbidaf import runtime
from tfbidaf.console import progress

_QUESTIONS_AT_ONCE = 32
_CHARACTERS_AT_ONCE = 100_000

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_batches(
    run: Callable[[list[Item]], list[Result]], items: Sequence[Item], sizes: Sequence[int]
) -> list[Result]:
    """Returns the result for each item, in order. `sizes` are their passages' characters."""
    if len(items) == 1:
        return run(list(items))
    batches = list(_batches(sizes))
    results: dict[int, Result] = {}
    pool = ThreadPoolExecutor(runtime.cores())
    try:
        done = pool.map(lambda batch: run([items[index] for index in batch]), batches)
        with progress("Answering", total=len(items), unit=" questions") as bar:
            for batch, answers in zip(batches, done, strict=True):
                results.update(zip(batch, answers, strict=True))
                bar.update(len(batch))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the whole queue.
    return [results[index] for index in range(len(items))]


def text_tensor(texts: Sequence[str]) -> tf.Tensor:
    # A lone surrogate becomes one question mark, so the offsets still hold.
    return tf.constant([text.encode(errors="replace") for text in texts])


def _batches(sizes: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if len(batch) == _QUESTIONS_AT_ONCE or len(batch) * sizes[index] > _CHARACTERS_AT_ONCE:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
