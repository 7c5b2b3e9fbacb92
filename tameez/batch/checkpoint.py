"""Stopping and resuming, the same on every engine."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tameez.batch.disk import move_whole
from tameez.batch.guards import describe_inputs
from tameez.batch.reading import unreadable
from tameez.batch.run import Run
from tameez.batch.summary import Summary
from tameez.errors import TameezError


class Checkpoint(ABC):
    """A locked folder with the work that a run has done: rows for a file, or shards for a folder.

    Its header is the summary as the run began. Work counts only while the header is there and equals this
    run's, and each piece of work only if the input still gives the posts that it was made from.
    """

    def __init__(self, run: Run, output: Path, header: Path, *, force: bool, resume: bool) -> None:
        self.run, self.output, self.force, self.resume = run, output, force, resume
        self.header, self.folder = header, header.parent
        self._scratch, self._lock_file = self.folder / "scratch", self.folder / "lock"

    def complete(self) -> Summary:
        """Do the work that is left: all of it, the rest of a stopped run, or none."""
        run = self.run
        with self._locked():
            if self.header.exists() and not (self.resume or self.force):
                raise TameezError(
                    f"{self.folder} holds an unfinished run. Add --resume to go on, or --force to start anew."
                )
            run.summary.inputs = describe_inputs(run)
            if earlier := self.earlier_run() if self.resume else None:
                if changed := run.summary.differences(earlier):
                    raise TameezError(
                        f"Cannot resume: {' and '.join(changed)} changed since {self.output} was begun. "
                        "Repeat the run as it was, or start afresh with --force and no --resume."
                    )
                if finished := self.finished_run():
                    if run.options.strict and finished.unreadable:
                        raise unreadable(**finished.unreadable[0])
                    return finished
            resuming = earlier is not None and self.header.exists()
            if earlier and resuming and earlier.tameez_version != run.summary.tameez_version:
                run.warn(
                    f"tameez {earlier.tameez_version} began this run. Its results are kept, and this release "
                    "may score the other posts differently. To redo them all, give --force and no --resume."
                )
            self.write(resuming)
        return run.summary

    @abstractmethod
    def earlier_run(self) -> Summary | None:
        """The summary of a run, stopped or finished, that has left something at the output."""

    @abstractmethod
    def finished_run(self) -> Summary | None:
        """The earlier run's last summary, if it ended and its output is still whole."""

    @abstractmethod
    def write(self, resuming: bool) -> None:
        """Add the work that is missing, then the summary. A run that is not `resuming` calls `start`."""

    @abstractmethod
    def work_files(self) -> list[Path]: ...

    def start(self) -> None:
        self.discard()
        self.save(self.run.summary, self.header)

    def discard(self) -> None:
        for path in (self.header, *self.work_files()):  # The header first: without it, the rest is void.
            path.unlink(missing_ok=True)

    def save(self, summary: Summary, path: Path) -> None:
        summary.save(draft := self.draft("summary"))
        move_whole(draft, path)

    def draft(self, name: str) -> Path:
        """A path on the output's disk, from which a file can be renamed into place."""
        self._scratch.mkdir(exist_ok=True)
        return self._scratch / name

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system releases the lock however the process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._lock_file, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise TameezError(
                f"Another run is writing {self.output}. Wait for it, or choose another output."
            ) from None
        try:
            shutil.rmtree(self._scratch, ignore_errors=True)
            yield
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
            lock.release()
            if not self.header.exists():
                with suppress(OSError):  # A folder that holds anything else stays.
                    self._lock_file.unlink(missing_ok=True)
                    self.folder.rmdir()
                    self.output.rmdir()
