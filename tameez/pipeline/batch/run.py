"""One pass of the models over a dump."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from tameez.dumps.post import Post
from tameez.dumps.reading import Dump
from tameez.errors import TameezError
from tameez.pipeline.batch.layout import FullLayout
from tameez.pipeline.batch.options import Options
from tameez.pipeline.batch.publish import PublishLayout
from tameez.pipeline.batch.row import Row
from tameez.pipeline.batch.sample import sample_posts
from tameez.pipeline.batch.summary import MAX_LISTED, STATUSES, Summary
from tameez.pipeline.result import Result

Warn = Callable[[str], None]
# Called for every post with the stage's name, the posts done, and the share done where that is known.
Progress = Callable[[str, int, float | None], None]

_MAX_UNREADABLE_WARNINGS = 5


class Judge(Protocol):
    """What a run needs of a `Detoxifier`."""

    @property
    def labels(self) -> Sequence[str]: ...
    def describe(self) -> dict[str, Any]: ...
    def detox_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...
    def classify_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...


@dataclass(frozen=True)
class Texts:
    """Posts typed on the command line, in place of a `Dump`."""

    texts: Sequence[str]
    files: Sequence[Path] = ()
    notices: int = 0
    fraction_read: float | None = None

    def __iter__(self) -> Iterator[Post]:
        return (Post(text, f"argument:{number}") for number, text in enumerate(self.texts, 1))


class Run:
    """Reads posts, has them judged, and keeps `summary` up to date. It can be gone through once."""

    def __init__(
        self,
        detoxifier: Judge,
        inputs: Sequence[Path | str] | Texts,
        options: Options,
        *,
        warn: Warn,
        progress: Progress | None = None,
    ) -> None:
        self.options = options
        self.layout: FullLayout | PublishLayout = (
            PublishLayout(options.keep)
            if options.publish
            else FullLayout(detoxifier.labels, options.rewrites)
        )
        self.progress: Progress = progress or (lambda stage, done, share: None)
        self._judge_many = detoxifier.detox_many if options.rewrites else detoxifier.classify_many
        self._warn = warn
        # Through JSON, so that they compare equal to what an earlier run saved.
        models, settings = json.loads(json.dumps([detoxifier.describe(), asdict(options)]))
        self.summary = Summary(
            tameez_version=version("tameez"),
            task=settings.pop("task"),
            models=models,
            settings=settings,
            counts=dict.fromkeys(["read", *STATUSES[options.task]], 0),
        )
        self.named_paths = [] if isinstance(inputs, Texts) else [Path(path) for path in inputs]
        self.dump = (
            inputs
            if isinstance(inputs, Texts)
            else Dump(inputs, text_column=options.text_column, id_column=options.id_column, warn=self.warn)
        )
        self._posts: Iterator[tuple[int, Post]] = enumerate(self._read())
        if options.sample:
            self._posts = sample_posts(self._read(), options.sample, options.seed)

    def warn(self, message: str) -> None:
        if len(self.summary.warnings) < MAX_LISTED:
            self.summary.warnings.append(message)
        self._warn(message)

    def replay(self, recall: Callable[[Iterator[Post]], Iterator[Row]]) -> Iterator[Row]:
        """Count the rows of an earlier attempt. `recall` takes just those posts that it has a row for."""
        for row in recall(post for _, post in self._posts):
            self._count(row, "Catching up")
            yield row

    def rows(self) -> Iterator[Row]:
        """Judge the posts that are left, lazily and in order."""
        waiting: deque[tuple[int, Post]] = deque()
        failure: list[TameezError] = []

        def texts() -> Iterator[str | None]:
            try:
                for position, post in self._posts:
                    waiting.append((position, post))
                    yield None if post.problem else post.text
            except TameezError as error:
                failure.append(error)  # The models read ahead: let the posts before the fault come out.

        stage = "Detoxifying" if self.options.rewrites else "Classifying"
        for result in self._judge_many(texts()):
            position, post = waiting.popleft()
            result = replace(result, id=str(position) if post.id is None else post.id, source=post.source)
            if post.problem:
                result = replace(result, text=post.text, reason="unreadable")
            row = Row(post, result)
            self._count(row, stage)
            yield row
        if failure:
            raise failure[0]

    def _read(self) -> Iterator[Post]:
        count = 0
        for count, post in enumerate(self.dump, 1):
            if post.problem and self.options.strict:
                raise TameezError(
                    f"{post.source} cannot be read: {post.problem.rstrip('.')}. "
                    "Mend it, or leave out --strict to skip such records."
                )
            if self.options.sample:
                self.progress("Sampling", count, self.dump.fraction_read)
            yield post
        self.summary.notices = self.dump.notices
        self.summary.sampled_from = count if self.options.sample else None

    def _count(self, row: Row, stage: str) -> None:
        summary = self.summary
        summary.add(row)
        if row.post.problem and summary.reasons["unreadable"] <= _MAX_UNREADABLE_WARNINGS:
            self._warn(f"Skipped {row.post.source}: {row.post.problem}")
        done = summary.counts["read"]
        if self.options.sample and summary.sampled_from:
            self.progress(stage, done, done / min(self.options.sample, summary.sampled_from))
        else:
            # The reader runs ahead, so its having finished does not say how many posts are left.
            share = self.dump.fraction_read
            self.progress(stage, done, None if share == 1 else share)
