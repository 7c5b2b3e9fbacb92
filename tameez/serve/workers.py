"""The threads that run the models. Long posts have their own threads and queue, and hold up no short one."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from tameez.serve.errors import Refusal

Answer = TypeVar("Answer")
_CHARACTERS_OF_A_POST = 280
_LONG_FROM = 2 * _CHARACTERS_OF_A_POST
_BATCH_SIZE = 8  # requests take turns, this many short posts at a time


@dataclass(eq=False)
class _Queue:
    pool: ThreadPoolExecutor
    batch_size: int
    load: int = 0


class Workers:
    """Use it from one event loop, which is all that guards the queues' loads."""

    def __init__(self, threads: int, max_queue: int) -> None:
        self._short = _Queue(ThreadPoolExecutor(threads, "tameez-short"), _BATCH_SIZE)
        self._long = _Queue(ThreadPoolExecutor(max(1, threads // 2), "tameez-long"), 1)
        self._max_queue = max_queue

    async def map(self, work: Callable[[list[str]], Iterable[Answer]], texts: Sequence[str]) -> list[Answer]:
        """All of the texts or none. Once cancelled, it starts no more of them."""
        loads: dict[_Queue, int] = {}
        for text in texts:
            queue = self._queue_for(text)
            loads[queue] = loads.get(queue, 0) + 1 + len(text) // _CHARACTERS_OF_A_POST
        # An empty queue takes any request, so that trying again can succeed.
        if any(queue.load and queue.load + load > self._max_queue for queue, load in loads.items()):
            raise Refusal(503, "The server is busy. Try again in a second.")
        for queue, load in loads.items():
            queue.load += load
        try:
            loop, answers = asyncio.get_running_loop(), []
            for queue, batch in self._batches(texts):
                answers += await loop.run_in_executor(queue.pool, lambda posts: list(work(posts)), batch)
            return answers
        finally:
            for queue, load in loads.items():
                queue.load -= load

    def _queue_for(self, text: str) -> _Queue:
        return self._long if len(text) >= _LONG_FROM else self._short

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[_Queue, list[str]]]:
        for queue, group in groupby(texts, self._queue_for):
            run = list(group)
            for start in range(0, len(run), queue.batch_size):
                yield queue, run[start : start + queue.batch_size]
