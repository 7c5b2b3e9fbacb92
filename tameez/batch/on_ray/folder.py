"""The output folder of a run on Ray: shards, and in `.tameez` what a rerun needs to know of them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Self

from tameez.batch.disk import OutputLock, move_whole
from tameez.batch.on_ray.shards import ShardFile, shard_name
from tameez.batch.summary import Summary, summary_path
from tameez.errors import TameezError

_SHARD = re.compile(r"part-\d{6,}\.(?:jsonl|parquet)")


class ShardFolder:
    """Only the driver writes here, so the other nodes need no shared disk.

    `.tameez/run` is the summary as the run began, and `.tameez/NUMBER` is one shard's own summary.
    """

    def __init__(self, path: Path, format_name: str) -> None:
        self.path = path
        self._format_name = format_name
        self._state = path / ".tameez"
        self._header = self._state / "run"
        self._draft = self._state / "draft"
        self._success = path / "_SUCCESS"
        self._lock = OutputLock(self._state, path)

    def __enter__(self) -> Self:
        if self.path.exists() and not self.path.is_dir():
            raise TameezError(f"{self.path} is a file, and --engine ray writes a folder. Name another.")
        if self.path.exists() and not self._state.exists() and any(self.path.glob("[!.]*")):
            raise TameezError(f"{self.path} holds files that are no shards of ours. Give -o a new folder.")
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        is_empty = not self._shards()
        if is_empty:  # So that the mended command needs no --force.
            self._discard()
        self._lock.release(remove_folder=is_empty)
        if is_empty:
            with suppress(OSError):
                self.path.rmdir()

    def earlier_run(self) -> Summary | None:
        return Summary.load(self._header) if self._header.exists() and self._shards() else None

    def start(self, summary: Summary) -> None:
        self._discard()
        self._save(summary, self._header)

    def finished(self) -> set[int]:
        """A shard that was deleted or cut short since is not finished."""
        numbers = set()
        for file in self._state.glob("[0-9]*"):
            with suppress(OSError, TameezError, ValueError):
                number = int(file.name)
                if self._shard(number).stat().st_size == (self.summary_of(number).output or {})["bytes"]:
                    numbers.add(number)
        return numbers

    def summary_of(self, number: int) -> Summary:
        return Summary.load(self._state / str(number))

    def add(self, file: ShardFile) -> None:
        self._save(file.summary, self._state / str(file.number))
        self._draft.write_bytes(file.content)
        move_whole(self._draft, self._shard(file.number))

    def whole_run(self) -> Summary | None:
        """The summary of a run that has ended, if all its shards are still there."""
        if not (self._success.exists() and summary_path(self.path).exists()):
            return None
        summary = Summary.load(summary_path(self.path))
        return summary if self.finished() == set(range((summary.output or {}).get("shards", 0))) else None

    def mark_unfinished(self) -> None:
        self._success.unlink(missing_ok=True)
        summary_path(self.path).unlink(missing_ok=True)

    def mark_whole(self, summary: Summary) -> None:
        summary.save(summary_path(self.path))  # Not moved there: the folder may be a disk of its own.
        self._success.touch()

    def _discard(self) -> None:
        self._header.unlink(missing_ok=True)  # Without it, the rest counts for nothing.
        for file in [*self._shards(), *self._state.glob("[0-9]*"), self._draft, self._success]:
            file.unlink(missing_ok=True)

    def _save(self, summary: Summary, path: Path) -> None:
        summary.save(self._draft)
        move_whole(self._draft, path)

    def _shard(self, number: int) -> Path:
        return self.path / shard_name(number, self._format_name)

    def _shards(self) -> list[Path]:
        return [file for file in self.path.iterdir() if _SHARD.fullmatch(file.name)]
