"""One pass of the models over a dump."""

import json
import os
import stat
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from tameez.batch.edit_guard import EditGuard
from tameez.batch.feed import Feed, LiveFeed
from tameez.batch.layout import FullLayout
from tameez.batch.model import Model
from tameez.batch.options import Options
from tameez.batch.pool import Pool
from tameez.batch.publish import PublishLayout
from tameez.batch.reading import Progress, Reading, Texts, Warn
from tameez.batch.row import Row, encode_post
from tameez.batch.summary import MAX_LISTED, STATUSES, Summary
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

_MAX_UNREADABLE_WARNINGS = 5
_POSTS_BETWEEN_INPUT_CHECKS = 10_000


class Run:
    """Reads posts, runs the models, and keeps `summary` up to date. It can be gone through once."""

    def __init__(
        self,
        detoxifier: Model,
        inputs: Sequence[Path | str] | Texts | Dump,
        options: Options,
        *,
        warn: Warn,
        progress: Progress | None = None,
    ) -> None:
        self.options = options
        self.layout: FullLayout | PublishLayout = (
            PublishLayout(options.keep, detoxifier.classify_many)
            if options.publish
            else FullLayout(detoxifier.labels, options.rewrites)
        )
        self.progress: Progress = progress or (lambda stage, done, share: None)
        self.stage = "Detoxifying" if options.rewrites else "Classifying"
        self.model = detoxifier
        self.notify = warn  # for what depends on the machine, and so stays out of the summary
        # Through JSON, so that they compare equal to what an earlier run saved.
        models, settings = json.loads(json.dumps([detoxifier.describe(), options.settings()]))
        self.summary = Summary(
            tameez_version=version("tameez"),
            task=settings.pop("task"),
            models=models,
            settings=settings,
            counts=dict.fromkeys(["read", *STATUSES[options.task]], 0),
        )
        self.named_paths = [] if isinstance(inputs, Texts | Dump) else [Path(path) for path in inputs]
        self.dump = (
            inputs
            if isinstance(inputs, Texts | Dump)
            else Dump(inputs, text_column=options.text_column, id_column=options.id_column, warn=self.warn)
        )
        self._edit_guard = EditGuard(self.dump.files, self.warn)
        self._input_states = {path: _state_of(path) for path in (*self.dump.files, *self.named_paths)}
        self._reading = Reading(self.dump, options, self.progress)
        self._posts = iter(self._reading)

    def warn(self, message: str) -> None:
        if message in self.summary.warnings:  # The input may be read twice.
            return
        if len(self.summary.warnings) < MAX_LISTED:
            self.summary.warnings.append(message)
        self.notify(message)

    def skip(self, stored: Row) -> Row | None:
        """Count a row of an earlier attempt in place of the next post, if it was made from that post."""
        numbered = next(self._posts, None)
        if numbered and encode_post(numbered[1]) == encode_post(stored.post):
            row = Row(numbered[1], stored.result)  # The stored post lacks Parquet's column types.
            self._count(row, "Catching up")
            return row
        # Files are known by their checksums, so there the cause is another release's reader.
        if not self.summary.inputs or any(file["sha256"] is None for file in self.summary.inputs):
            raise TameezError(
                f"Cannot resume: the input differs from the earlier run's at {stored.post.source}. "
                "Give the same input, or start afresh with --force and no --resume."
            )
        self._posts = chain([numbered] if numbered else [], self._posts)
        return None

    def rows(self) -> Generator[Row, None, None]:
        """Run the models on the posts that are left, lazily and in order."""
        feed = (LiveFeed if self._reading.is_live else Feed)(self._posts)
        with self.watching_inputs(), closing(Pool(self.model, self.options, self.notify).rows(feed)) as rows:
            for row in rows:
                self._count(row, self.stage)
                yield row
        self.summary.notices = self.dump.notices
        self.summary.sampled_from = self._reading.sampled_from

    @contextmanager
    def watching_inputs(self) -> Iterator[None]:
        """Fail if an input file has changed by the end of the block, since posts may have gone unread."""
        try:
            yield
        except TameezError:
            self._require_same_inputs()  # It is the likelier cause of a file that seems damaged.
            raise
        self._require_same_inputs()

    def _require_same_inputs(self) -> None:
        for path, state in self._input_states.items():
            if _state_of(path) != state:
                raise TameezError(
                    f"The input {path} changed while it was being read, so the results are incomplete. "
                    "Run again once nothing is writing to it, or run on a copy."
                )

    def warn_of_unreadable(self, number: int, source: str, problem: str) -> None:
        if number <= _MAX_UNREADABLE_WARNINGS:
            self.notify(f"Skipped {source}: {problem}")

    def _count(self, row: Row, stage: str) -> None:
        self._edit_guard.check(row.post, row.result if self.options.publish else None)
        summary = self.summary
        summary.add(row)
        if row.post.problem:
            self.warn_of_unreadable(summary.reasons["unreadable"], row.post.source, row.post.problem)
        done = summary.counts["read"]
        if done % _POSTS_BETWEEN_INPUT_CHECKS == 0:
            self._require_same_inputs()
        self.progress(stage, done, self._reading.share(done))


def _state_of(path: Path) -> tuple[int, int] | None:
    """None for a pipe, a folder or a missing file. The shell may have tied standard input to a file."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == Path("-") else path.stat()
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
