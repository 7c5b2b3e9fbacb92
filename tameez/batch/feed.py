"""Reading ahead of the models, without being stuck on a pipe that has nothing to say yet."""

import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from tameez.dumps.post import Post

Numbered = tuple[int, Post]


class Feed:
    """Hands out posts. A fault waits in `failure`, so that the posts before it can come out first."""

    def __init__(self, posts: Iterator[Numbered]) -> None:
        self.ended = False
        self.failure: Exception | None = None
        self._posts = posts

    def take(self, seconds: float) -> Numbered | None:
        """The next post; None at the end, or if a pipe gives none within `seconds`."""
        post = self._next()
        self.ended = post is None
        return post

    def close(self) -> None:
        self.ended = True

    def _next(self) -> Numbered | None:
        try:
            return next(self._posts, None)
        except Exception as error:
            self.failure = error
            return None


class LiveFeed(Feed):
    """A thread does the waiting: no call tells on every system whether a read would block."""

    def __init__(self, posts: Iterator[Numbered]) -> None:
        super().__init__(posts)
        self._arrived: queue.Queue[Numbered | None] = queue.Queue(maxsize=32)
        # Python aborts at exit if it closes a standard input that is being read. Held here, it stays open.
        self._stdin = sys.stdin
        threading.Thread(target=self._read, daemon=True).start()

    def take(self, seconds: float) -> Numbered | None:
        try:
            post = self._arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        self.ended = post is None
        return post

    def close(self) -> None:
        super().close()
        with suppress(queue.Empty):
            self._arrived.get_nowait()  # The thread may be waiting for room.

    def _read(self) -> None:
        while not self.ended:
            post = self._next()
            self._arrived.put(post)
            if post is None:
                return
