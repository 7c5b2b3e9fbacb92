"""A process that judges batches of texts for its parent, over a pair of pipes.

It is a fresh interpreter, as under multiprocessing's spawn. Unlike there, it never imports the user's
script, which so needs no `__main__` guard.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, Literal, cast

from tameez.batch.judge import PackedJudge
from tameez.errors import TameezError

# `judged` comes with a batch's results, `unable` with the reason why the models would not load.
Event = tuple["Worker", Literal["ready", "unable", "judged", "raised", "ended"], Any]

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# Each worker has one core, and these libraries would start a thread for every core.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Worker:
    """The parent's end. All that the process says arrives in `events`, and last of all `ended`."""

    def __init__(self, judge: PackedJudge, events: SimpleQueue[Event]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            # Out of the terminal's reach, so that only the parent hears Ctrl-C. The second is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        threading.Thread(target=self._listen, args=[events], daemon=True).start()
        self.send(judge)

    def send(self, message: object) -> None:
        with suppress(OSError):  # It has died, which `ended` will tell.
            _write(self._requests, message)

    def stop(self) -> int:
        """End the process, and give its exit status."""
        self._process.kill()
        with suppress(OSError):
            self._requests.close()
        return self._process.wait()

    def _listen(self, events: SimpleQueue[Event]) -> None:
        try:
            with cast(IO[bytes], self._process.stdout) as replies:
                for kind, content in _messages(replies):
                    events.put((self, kind, content))
        finally:
            events.put((self, "ended", None))


def serve() -> None:
    """The worker's end. It lasts until the parent's pipe closes, as it does however the parent ends."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in (0, 1):  # No library may read a request, or print among the replies.
        os.dup2(nowhere, standard_stream)
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=[requests, inbox], daemon=True).start()
    with suppress(OSError):  # The parent has gone.
        _answer(inbox, replies)
    os._exit(1)


def _receive(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    try:
        for message in _messages(requests):
            inbox.put(message)
    finally:
        os._exit(0)


def _answer(inbox: SimpleQueue[Any], replies: IO[bytes]) -> None:
    try:
        judge_many = inbox.get().load()
    except TameezError as error:
        _write(replies, ("unable", str(error)))
        return
    _write(replies, ("ready", None))
    while True:
        texts = inbox.get()
        try:
            results = list(judge_many(texts))
        except Exception:
            _write(replies, ("raised", None))  # The parent does the batch itself, to raise what it meets.
        else:
            _write(replies, ("judged", results))


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):  # The other side has ended, perhaps in mid-message.
        while True:
            yield pickle.load(pipe)
