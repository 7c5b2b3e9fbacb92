"""Keeping an output safe from a second run and from a crash."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tameez.errors import TameezError

LOCK = "lock"


class OutputLock:
    """A file in a run's working folder, which the system lets go of however the process ends."""

    def __init__(self, folder: Path, output: Path) -> None:
        self._folder, self._output = folder, output
        self._lock = FileLock(folder / LOCK, timeout=0)

    def acquire(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise TameezError(
                f"Another run is writing {self._output}. Wait for it, or choose another output."
            ) from None

    def release(self, *, remove_folder: bool) -> None:
        """A folder that holds anything but the lock stays."""
        self._lock.release()
        if remove_folder:
            with suppress(OSError):
                (self._folder / LOCK).unlink(missing_ok=True)
                self._folder.rmdir()


def move_whole(draft: Path, path: Path) -> None:
    """Give a file its name only once it is on the disk, so that not even a power cut leaves half of it."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
