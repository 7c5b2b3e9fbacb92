"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tameez.cli.terminal import say

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_BETWEEN_LINES = 10.0


class ProgressReport:
    """Call it as often as you like. Work that ends quickly shows nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._console = Console(stderr=True)
        self._draws_bar = sys.stderr.isatty() and not self._console.is_dumb_terminal
        self._due = clock() + (_SECONDS_BEFORE_BAR if self._draws_bar else _SECONDS_BETWEEN_LINES)
        self._bar: Progress | None = None
        self._stage = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, stage: str, posts: int, share: float | None) -> None:
        now = self._clock()
        if now < self._due:
            return
        count = f"{posts:,} posts" if posts else ""
        if self._draws_bar:
            self._due = now + _SECONDS_BETWEEN_UPDATES
            self._draw(stage, count, share)
        else:
            self._due = now + _SECONDS_BETWEEN_LINES
            details = filter(None, [count, "" if share is None else f"{share:.0%}"])
            say(f"{stage}: {', '.join(details)}")

    def stop(self) -> None:
        """Take the bar away, and show no more."""
        self._due = float("inf")
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, stage: str, count: str, share: float | None) -> None:
        if self._bar is None:
            self._bar = Progress(
                TextColumn("{task.description}"),
                BarColumn(),
                TaskProgressColumn(),
                TextColumn("{task.fields[count]}"),
                TimeRemainingColumn(),
                console=self._console,
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bar.start()
        if stage != self._stage:
            self._stage = stage
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(stage, total=None, count=count)
        total = None if share is None else 1
        self._bar.update(self._bar.task_ids[0], total=total, completed=share, count=count)
