"""Works through many items in batches of like size, on every core."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from tfbidaf import runtime
from tfbidaf.console import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "tfbidaf-batches"


class Batching(NamedTuple):
    """A batch has at most `items`, whose sizes, padded to the largest, sum to at most `size`."""

    unit: str
    items: int
    size: int
    has_bar: bool = True


def in_batches(
    run: Callable[[list[Item]], list[Result]],
    items: Sequence[Item],
    sizes: Sequence[int],
    limits: Batching,
) -> list[Result]:
    """Returns the result for each item, in order. Of nested calls, only one starts threads."""
    batches = list(_batches(sizes, limits))
    work = ([items[index] for index in batch] for batch in batches)
    if len(batches) < 2 or cores_are_taken():
        done = list(map(run, work))
    else:
        done, pool = [], ThreadPoolExecutor(runtime.cores(), _WORKER)
        hidden = {} if limits.has_bar else {"disable": True}  # False would override TQDM_DISABLE.
        try:
            with progress("Answering", total=len(items), unit=f" {limits.unit}", **hidden) as bar:
                for results in pool.map(run, work):
                    done.append(results)
                    bar.update(len(results))
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the whole queue.
    found: dict[int, Result] = {}
    for batch, results in zip(batches, done, strict=True):
        found.update(zip(batch, results, strict=True))
    return [found[index] for index in range(len(items))]


def cores_are_taken() -> bool:
    """Whether the caller is one of several threads of `in_batches`."""
    return threading.current_thread().name.startswith(_WORKER)


def _batches(sizes: Sequence[int], limits: Batching) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) == limits.items or (len(batch) + 1) * sizes[index] > limits.size):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
