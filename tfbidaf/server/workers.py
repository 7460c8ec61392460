"""The few threads that run models. Other requests wait their turn, so memory stays flat."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tfbidaf import runtime

T = TypeVar("T")

_FEWEST, _MOST = 2, 8  # With two, one long passage does not hold up every other question.


class Workers:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(min(max(runtime.cores(), _FEWEST), _MOST), "tfbidaf-serve")

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._pool.submit(work))
