"""The threads that run the models, behind a queue that has an end."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tameez.serve.errors import Refusal

Answer = TypeVar("Answer")
_CHARACTERS_OF_A_POST = 280


class Workers:
    """Use it from one event loop, which is all that guards `_waiting`."""

    def __init__(self, threads: int, max_queue: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="tameez")
        self._max_queue = max_queue
        self._waiting = 0

    async def map(self, work: Callable[[str], Answer], texts: Sequence[str]) -> list[Answer]:
        """All of the texts or none. An idle server takes any request, so that trying again can succeed."""
        load = sum(1 + len(text) // _CHARACTERS_OF_A_POST for text in texts)
        if self._waiting and self._waiting + load > self._max_queue:
            raise Refusal(503, "The server is busy. Try again in a second.")
        self._waiting += load
        try:
            # A post at a time, so that requests take turns and a batch does not hold up a single post.
            loop = asyncio.get_running_loop()
            return [await loop.run_in_executor(self._pool, work, text) for text in texts]
        finally:
            self._waiting -= load
