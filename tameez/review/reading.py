"""Results back from any format that they were written in."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from tameez.batch.stored import StoredResult, holds_result, parse_result
from tameez.batch.summary import Summary, summary_path
from tameez.dumps.post import Post
from tameez.dumps.readers.context import format_suffix
from tameez.dumps.reading import Dump
from tameez.errors import TameezError
from tameez.pipeline.result import Result

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_WARNED_OF = 5
_RECORDS_TO_FIND_A_RESULT_IN = 100
_NOT_RESULTS = "holds no results of tameez. Give what `tameez detox` or `tameez classify` wrote with -o."


class _Model(TypedDict):
    name: str


class _Models(TypedDict, total=False):
    """What the report takes from a summary's `models`."""

    classifier: _Model
    normalizer: _Model
    memes: _Model
    thresholds: dict[str, float]


class Results:
    """The results in some files, folders or standard input, read lazily and once.

    `broken` counts the records that were no result, which `strict` refuses. `fraction_read` is as a Dump's.
    """

    def __init__(self, paths: Sequence[Path], warn: Callable[[str], None], *, strict: bool = False) -> None:
        if not paths:
            raise TameezError("No results were given. Name a file, a folder, or '-' for standard input.")
        self.paths = paths
        self.name = ", ".join(
            path.resolve().name if path != Path("-") else "standard input" for path in paths[:3]
        )
        self.name += f" and {len(paths) - 3:,} more" * (len(paths) > 3)
        self._strict = strict
        self.files = Dump(paths, warn=warn).files
        self.broken = 0
        self.fraction_read: float | None = None
        self._warn = warn
        for path in paths:
            if (path / ".tameez").is_dir() and not (path / "_SUCCESS").exists():
                warn(f"{path} holds an unfinished run on Ray. Only its finished shards are read.")

    def __iter__(self) -> Iterator[Result]:
        return (stored.result for _, stored in self.records())

    def records(self) -> Iterator[tuple[Post, StoredResult]]:
        """Each result, after the record of the file that it was read from."""
        found = False
        for post in self._posts():
            try:
                stored = _parsed(post)
            except ValueError as error:
                if self._strict and (found or holds_result(post.fields) or post.problem):
                    raise TameezError(
                        f"{post.source} is not a valid result: {str(error)[:200]}. Correct it, or delete it."
                    ) from error
                if self._strict:
                    break
                self._note_broken(post, error)
                if not found and self.broken == _RECORDS_TO_FIND_A_RESULT_IN:
                    break
            else:
                found = True
                yield post, stored
        if not found:
            raise TameezError(f"{', '.join(map(str, self.paths[:3]))} {_NOT_RESULTS}")

    def models(self) -> dict[str, Any]:
        """The models and thresholds, if a summary lies beside each input and they all agree."""
        described = []
        for path in self.paths:
            beside = summary_path(path.resolve())
            try:
                described.append(Summary.load(beside).models if beside.is_file() else {})
                msgspec.convert(described[-1], _Models)
            except (TameezError, msgspec.ValidationError):
                self._warn(f"{beside} is damaged or from a newer tameez, and was not used.")
                return {}
        return described[0] if all(models == described[0] for models in described) else {}

    def require_outside(self, output: Path) -> None:
        if folder := self.folder_holding(output):
            raise TameezError(
                f"{output} would lie in {folder}, and be read as results. Write outside that folder."
            )

    def folder_holding(self, path: Path) -> Path | None:
        folders = filter(Path.is_dir, self.paths)
        return next((folder for folder in folders if path.resolve().is_relative_to(folder.resolve())), None)

    def _posts(self) -> Iterator[Post]:
        inputs = [*self.files, *[Path("-")] * (Path("-") in self.paths)]
        done = 0
        # Only the fields are used, so the status stands for the text: it is the one that no layout lacks.
        for is_table, group in groupby(inputs, lambda path: format_suffix(path.name) in _TABLES):
            files = list(group)
            dump = Dump(files, text_column="tameez_status" if is_table else "status", warn=self._warn)
            try:
                for post in dump:
                    if dump.fraction_read is not None:
                        self.fraction_read = (done + len(files) * dump.fraction_read) / len(inputs)
                    yield post
            except TameezError as error:
                name, lacks_column, _ = str(error).partition(": There is no column")
                if lacks_column:
                    raise TameezError(f"{name} {_NOT_RESULTS}") from error
                raise
            done += len(files)

    def _note_broken(self, post: Post, error: ValueError) -> None:
        self.broken += 1
        if self.broken <= _WARNED_OF:
            self._warn(f"{post.source} is no result, and was left out: {str(error)[:200]}")


def _parsed(post: Post) -> StoredResult:
    if post.problem:
        raise ValueError(post.problem)
    return parse_result(post.fields)
