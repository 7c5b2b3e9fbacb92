"""OUTPUT.partial: the folder that holds a run's rows until its output is whole."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from tameez.batch.disk import LOCK, OutputLock, move_whole
from tameez.batch.row import Row, decode_post, decode_result, encode_post, encode_result
from tameez.batch.summary import Summary, spool_folder
from tameez.dumps.post import Post
from tameez.errors import TameezError


class Spool:
    """One line a row, written at once, so that a killed run loses only the posts then in the models.

    Entering takes the lock. `run.json` is the summary as the run began; its format version stands for the
    rows' too.
    """

    def __init__(self, output: Path) -> None:
        self.folder = spool_folder(output)
        self.length = 0
        self._header = self.folder / "run.json"
        self._rows = self.folder / "rows"
        self._claim = self.folder / "may-replace-output"
        self._scratch = self.folder / "scratch"
        self._lock = OutputLock(self.folder, output)
        self._file: BinaryIO | None = None

    def __enter__(self) -> Self:
        ours = {self._header.name, self._rows.name, self._claim.name, self._scratch.name, LOCK}
        if self.folder.is_file() or (
            self.folder.is_dir()
            and any(entry.name not in ours and entry.name[0] != "." for entry in self.folder.iterdir())
        ):
            raise TameezError(f"{self.folder} is in the way, and tameez did not make it. Move it elsewhere.")
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._lock.release(remove_folder=not self.holds_run())

    def holds_run(self) -> bool:
        return self._header.exists()

    def earlier_run(self) -> Summary:
        return Summary.load(self._header)

    def start(self, summary: Summary) -> None:
        self.discard()
        draft = self.scratch() / self._header.name
        summary.save(draft)
        move_whole(draft, self._header)

    def discard(self) -> None:
        self._close()
        # The header goes first: without it, the rest counts for nothing.
        for path in (self._header, self._rows, self._claim):
            path.unlink(missing_ok=True)

    def recall(self, posts: Iterator[Post]) -> Iterator[Row]:
        """Yield the stored rows, taking one post for each, and cut off a line that was left unfinished."""
        self._rows.touch()
        with self._rows.open("r+b") as file:
            end = 0
            for line in file:
                stored_post, _, stored_result = line.partition(b"\t")
                try:
                    row = Row(decode_post(stored_post), decode_result(stored_result))
                except (ValueError, TypeError, KeyError):
                    break
                if not line.endswith(b"\n"):
                    break
                post = next(posts, None)
                if post is None or encode_post(post) != stored_post:
                    raise TameezError(
                        f"Cannot resume: the input differs from the earlier run's at {row.post.source}. "
                        "Give the same input, or start afresh with --force in place of --resume."
                    )
                end += len(line)
                self.length += 1
                yield row
            file.truncate(end)

    def append(self, row: Row) -> None:
        self._file = self._file or self._rows.open("ab")
        self._file.write(b"%b\t%b\n" % (encode_post(row.post), encode_result(row.result)))
        self._file.flush()
        self.length += 1

    def __iter__(self) -> Iterator[Row]:
        with self._rows.open("rb") as file:
            for line in file:
                post, _, result = line.partition(b"\t")
                yield Row(decode_post(post), decode_result(result))

    def scratch(self) -> Path:
        """An empty folder on the output's disk, from which a file can be renamed into place."""
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        return self._scratch

    def claim_output(self) -> None:
        """Note that whatever lies at the output's path is this run's to replace, after a resume too."""
        self._claim.touch()

    def has_claimed_output(self) -> bool:
        return self.holds_run() and self._claim.exists()

    def _close(self) -> None:
        if self._file:
            with suppress(OSError):  # On a full disk, `append` has already raised this.
                self._file.close()
            self._file = None
