"""Runs batches of posts in this process and in loky's workers, and yields their rows in order."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any, NamedTuple

from tameez.batch.feed import Feed, Numbered
from tameez.batch.machine import default_workers
from tameez.batch.model import Model, PickledModel, inputs_of, predict, rows_of, uses_gpu
from tameez.batch.options import Options
from tameez.batch.reading import Warn
from tameez.batch.row import Row
from tameez.errors import TameezError
from tameez.pipeline.result import Result

# A batch is sized to take about this long, since a meme takes a thousand times longer than a tweet.
_BATCH_SECONDS = 0.25
_MAX_BATCH_POSTS = 128
_MAX_BATCH_BYTES = 500_000
_BATCHES_PER_PROCESS = 4
# A run that ends sooner starts no worker.
_SECONDS_BEFORE_WORKERS = 0.3
_WORKER_ENVIRONMENT = {
    # Each worker has one core, and these libraries would start a thread for every core.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # loky would take a model that loads on first use for a leak, and restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}

_worker_model: PickledModel


class _Batch(NamedTuple):
    posts: list[Numbered]
    results: Future[list[Result]]
    executor: Any = None  # None if it ran in this process


class Pool:
    """This process is the first worker: it runs a batch itself whenever the others have enough queued."""

    def __init__(self, model: Model, options: Options, warn: Warn) -> None:
        self._model, self._options, self._warn = model, options, warn
        self._pending: deque[_Batch] = deque()
        self._batch_size = 1
        self._own_seconds = self._slowest_batch = 0.0
        self._processes = 1 if options.workers == 1 else 0  # 0 until it is decided
        self._executor: Any = None
        self._loaded: Future[list[Result]] = Future()

    def rows(self, feed: Feed) -> Generator[Row, None, None]:
        """Close the generator to end the workers early."""
        try:
            while self._pending or not feed.ended:
                if feed.ended or len(self._pending) >= _BATCHES_PER_PROCESS * max(self._processes, 1):
                    wait([self._pending[0].results], timeout=0.2)  # Windows misses Ctrl-C in a long wait.
                elif posts := self._read_batch(feed):
                    self._pending.append(self._submit(posts) if self._has_room() else self._run_here(posts))
                while self._pending and self._pending[0].results.done():
                    batch = self._pending.popleft()
                    yield from rows_of(batch.posts, self._results(batch))
        finally:
            feed.close()
            self._stop_workers()
        if feed.failure:
            raise feed.failure

    def _read_batch(self, feed: Feed) -> list[Numbered]:
        """It is cut short if a pipe falls silent, so that no post waits for the next."""
        posts: list[Numbered] = []
        size = 0
        while len(posts) < self._batch_size and size < _MAX_BATCH_BYTES:
            if not (numbered := feed.take(0.001 if posts or self._pending else 0.2)):
                break
            posts.append(numbered)
            size += len(numbered[1].text or "") + len(pickle.dumps(numbered[1].fields))
        return posts

    def _run_here(self, posts: list[Numbered]) -> _Batch:
        batch, started = _Batch(posts, Future()), time.perf_counter()
        batch.results.set_result(predict(self._model, self._options.rewrites, inputs_of(posts)))
        seconds = max(time.perf_counter() - started, 1e-6)
        fitting = int(len(posts) * _BATCH_SECONDS / seconds)
        self._batch_size = max(1, min(fitting, 4 * self._batch_size, _MAX_BATCH_POSTS))
        # The slowest batch is not counted, since it may have loaded a model.
        self._own_seconds += min(seconds, self._slowest_batch)
        self._slowest_batch = max(seconds, self._slowest_batch)
        return batch

    def _has_room(self) -> bool:
        """Whether workers are ready for another batch. This starts them once the run is long enough."""
        try:
            if not self._processes and self._own_seconds > _SECONDS_BEFORE_WORKERS:
                self._processes = self._options.workers or default_workers(uses_gpu(self._model))
                if self._processes > 1:
                    self._start_workers()
                    self._loaded = self._executor.submit(_predict_in_worker, [])
            if not (self._executor and self._loaded.done()):
                return False
            self._loaded.result()
        except (TameezError, OSError, NotImplementedError, BrokenExecutor) as error:
            self._stop_workers()
            self._warn(f"A worker could not start, so the run will be slower. {str(error).splitlines()[0]}")
            return False
        queued = sum(not batch.results.done() for batch in self._pending)
        return queued < (_BATCHES_PER_PROCESS - 1) * (self._processes - 1)

    def _submit(self, posts: list[Numbered]) -> _Batch:
        try:
            future = self._executor.submit(_predict_in_worker, inputs_of(posts))
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return _Batch(posts, future, self._executor)

    def _results(self, batch: _Batch) -> list[Result]:
        error = batch.results.exception()
        if isinstance(error, BrokenExecutor):
            if batch.executor is self._executor:
                self._warn("A worker died, and a new one takes over its posts.")
                self._start_workers()
            # A death fails every queued batch. Each is retried alone, so a second death names the right one.
            batch = self._submit(batch.posts)
            if isinstance(error := batch.results.exception(), BrokenExecutor):
                raise TameezError(
                    f"Two workers in a row died on the posts from {batch.posts[0][1].source} on. "
                    "If memory ran out, try fewer --workers."
                )
        # What a worker raised is raised again here, with its own traceback, unless it was the worker's alone.
        return (self._run_here(batch.posts) if error else batch).results.result()

    def _start_workers(self) -> None:
        from loky import ProcessPoolExecutor  # A small run need not wait for this import.

        self._stop_workers()
        self._executor = ProcessPoolExecutor(
            self._processes - 1,
            initializer=_set_up_worker,
            initargs=(PickledModel(self._model, self._options.rewrites), os.getpid()),
            env={name: os.environ.get(name, value) for name, value in _WORKER_ENVIRONMENT.items()},
        )

    def _stop_workers(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def _set_up_worker(model: PickledModel, parent: int) -> None:
    global _worker_model
    _worker_model = model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # No library may print among the results.
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()


def _exit_with(parent: int) -> None:
    """loky's workers would outlive a parent that is killed."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _predict_in_worker(inputs: list[Any]) -> list[Result]:
    return _worker_model.predict(inputs)
