"""Shares posts among this process and its workers, and gives back their rows in order."""

import pickle
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from tameez.batch.feed import Feed
from tameez.batch.judge import Judge, PackedJudge, method_of, row_of, text_to_judge, uses_gpu
from tameez.batch.machine import default_workers
from tameez.batch.options import Options
from tameez.batch.reading import Warn
from tameez.batch.row import Row
from tameez.batch.worker import Event, Worker
from tameez.dumps.post import Post
from tameez.errors import TameezError
from tameez.pipeline.result import Result

# What is read ahead for each process. It bounds memory, and lets the others work on past a slow post.
_POSTS_AHEAD = 512
_BYTES_AHEAD = 2_000_000
# A batch is long beside the cost of sending it, and too short for anyone to wait on it.
_BATCH_SECONDS = 0.025
_LARGEST_BATCH = 64
# These last a worker while this process is busy with a slow post of its own.
_BATCHES_QUEUED = 12
# Workers start once this process has worked a while, and has more ahead than they need to load the models.
_SECONDS_ALONE = 0.15
_SECONDS_TO_START = 1.0


@dataclass(slots=True)
class _Job:
    position: int
    post: Post
    size: int
    result: Result | None = None
    lost_once: bool = False


@dataclass(slots=True)
class _Desk:
    """The batches that a worker was sent, oldest first."""

    batches: deque[list[_Job]] = field(default_factory=deque)
    ready: bool = False
    trouble: str | None = None


class Pool:
    """This process is the first worker. It judges posts whenever it has none to read, hand out or write."""

    def __init__(self, judge: Judge, options: Options, warn: Warn) -> None:
        self._judge = judge
        self._judge_many = method_of(judge, options.rewrites)
        self._options = options
        self._warn = warn
        self._ahead: deque[_Job] = deque()
        self._bytes_ahead = 0
        self._unassigned: deque[_Job] = deque()
        self._desks: dict[Worker, _Desk] = {}
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._may_hire = options.workers != 1
        self._has_warned = False
        self._own_posts = 0
        self._own_seconds = 0.0
        self._slowest_batch = 0.0

    def rows(self, feed: Feed) -> Generator[Row, None, None]:
        """Close the generator to end the workers early."""
        try:
            while self._ahead or not feed.ended:
                self._read_ahead(feed)
                if self._may_hire and self._is_worth_hiring():
                    self._hire_all()
                self._hear_workers()
                self._hand_out()
                if self._unassigned:
                    self._judge_here(self._next_batch())
                while self._ahead and (result := self._ahead[0].result):
                    job = self._ahead.popleft()
                    self._bytes_ahead -= job.size
                    yield row_of(job.position, job.post, result)
        finally:
            feed.close()
            for worker in self._desks:
                worker.stop()
        if feed.failure:
            raise feed.failure

    def _read_ahead(self, feed: Feed) -> None:
        # Even an idle wait is short, since Windows does not hear Ctrl-C during one.
        while not (feed.ended or self._is_full()) and (read := feed.take(0.001 if self._ahead else 0.2)):
            job = _Job(*read, size=_rough_size(read[1]))
            self._ahead.append(job)
            self._unassigned.append(job)
            self._bytes_ahead += job.size

    def _is_full(self) -> bool:
        processes = 1 + len(self._desks)
        return len(self._ahead) >= _POSTS_AHEAD * processes or self._bytes_ahead >= _BYTES_AHEAD * processes

    def _is_worth_hiring(self) -> bool:
        if self._own_seconds < _SECONDS_ALONE or len(self._ahead) < 2:
            return False
        return self._is_full() or len(self._ahead) * self._own_seconds / self._own_posts > _SECONDS_TO_START

    def _hire_all(self) -> None:
        self._may_hire = False
        for _ in range(1, self._options.workers or default_workers(uses_gpu(self._judge))):
            try:
                self._hire()
            except (TameezError, OSError) as error:
                self._do_without(str(error))
                return

    def _hire(self) -> Worker:
        worker = Worker(PackedJudge.of(self._judge, self._options.rewrites), self._events)
        self._desks[worker] = _Desk()
        return worker

    def _do_without(self, trouble: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._warn(f"A worker could not start, so the run will be slower. {trouble}")

    def _next_batch(self) -> list[_Job]:
        size = int(_BATCH_SECONDS * self._own_posts / (self._own_seconds or 1))
        size = min(max(size, 1), _LARGEST_BATCH, len(self._unassigned))
        return [self._unassigned.popleft() for _ in range(size)]

    def _judge_here(self, batch: list[_Job]) -> None:
        started = time.perf_counter()
        _fill(batch, list(self._judge_many(_texts(batch))))
        # The slowest batch is left out of the pace, since it may have loaded a model.
        seconds, self._slowest_batch = sorted([time.perf_counter() - started, self._slowest_batch])
        self._own_seconds += seconds
        self._own_posts += len(batch)

    def _hand_out(self) -> None:
        """The emptiest desks come first, and none gets more than is left for everyone else."""
        for depth in range(_BATCHES_QUEUED):
            for worker, desk in self._desks.items():
                if (
                    desk.ready
                    and len(desk.batches) == depth
                    and sum(map(len, desk.batches)) < len(self._unassigned)
                ):
                    self._send(worker, self._next_batch())

    def _send(self, worker: Worker, batch: list[_Job]) -> None:
        self._desks[worker].batches.append(batch)
        worker.send(_texts(batch))

    def _hear_workers(self) -> None:
        is_idle = self._ahead and not self._unassigned and self._ahead[0].result is None
        with suppress(Empty):
            if is_idle:
                self._handle(self._events.get(timeout=0.02))
            while True:
                self._handle(self._events.get_nowait())

    def _handle(self, event: Event) -> None:
        worker, kind, content = event
        desk = self._desks[worker]
        match kind:
            case "ready":
                desk.ready = True
            case "unable":
                desk.trouble = content
            case "judged":
                _fill(desk.batches.popleft(), content)
            case "raised":
                self._judge_here(desk.batches.popleft())
            case "ended":
                self._replace(worker)

    def _replace(self, worker: Worker) -> None:
        """A dead worker's posts go to a new one, since they might bring this process down too."""
        desk = self._desks.pop(worker)
        ending = f"It ended with status {worker.stop()}."
        if desk.batches:
            first = desk.batches[0][0]
            if first.lost_once:
                raise TameezError(
                    f"Two workers in a row died on the posts from {first.post.source} on. "
                    f"{desk.trouble or f'{ending} If memory ran out, try fewer --workers.'}"
                )
            first.lost_once = True
        elif not desk.ready:
            self._do_without(desk.trouble or ending)
            return
        self._warn(f"A worker died, and a new one takes over its posts. {ending}")
        successor = self._hire()
        for batch in desk.batches:
            self._send(successor, batch)


def _rough_size(post: Post) -> int:
    """In bytes. Pickle is the quickest way to weigh nested fields."""
    return len(post.text or "") + len(pickle.dumps(post.fields))


def _texts(batch: list[_Job]) -> list[str | None]:
    return [text_to_judge(job.post) for job in batch]


def _fill(batch: list[_Job], results: list[Result]) -> None:
    for job, result in zip(batch, results, strict=True):
        job.result = result
