"""Results back from any format that they were written in."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any, TypedDict, get_args

import msgspec

from tameez.batch.summary import Summary, summary_path
from tameez.dumps.post import Post
from tameez.dumps.readers.context import format_suffix
from tameez.dumps.reading import Dump
from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.text.edits import apply_edits
from tameez.text.scripts import Script, script_of

_OURS, _SCORE = "tameez_", "tameez_score_"
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_SCRIPTS = get_args(Script)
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

    `broken` counts the records that were no result, and `fraction_read` is as a Dump's.
    """

    def __init__(self, paths: Sequence[Path], warn: Callable[[str], None]) -> None:
        self.paths = paths
        self.files = Dump(paths, warn=warn).files
        self.broken = 0
        self.fraction_read: float | None = None
        self._warn = warn
        for path in paths:
            if (path / ".tameez").is_dir() and not (path / "_SUCCESS").exists():
                warn(f"{path} holds an unfinished run on Ray. Only its finished shards are read.")

    def __iter__(self) -> Iterator[Result]:
        found = False
        for post in self._records():
            try:
                result = _result_in(post)
            except ValueError as error:
                self._note_broken(post, error)
                if not found and self.broken == _RECORDS_TO_FIND_A_RESULT_IN:
                    break
            else:
                found = True
                yield result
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

    def _records(self) -> Iterator[Post]:
        inputs = [*self.files, *[Path("-")] * (Path("-") in self.paths)]
        done = 0
        # Only the fields are used, so the status stands for the text: it is the one that no layout lacks.
        for is_table, group in groupby(inputs, lambda path: format_suffix(path.name) in _TABLES):
            files = list(group)
            dump = Dump(files, text_column=f"{_OURS * is_table}status", warn=self._warn)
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


def _result_in(post: Post) -> Result:
    if post.problem:
        raise ValueError(post.problem)
    record = _from_row(post.fields) if f"{_OURS}status" in post.fields else post.fields
    if "script" not in record and isinstance(output := record.get("output"), str):  # from detox --publish
        text = output if record["status"] == "clean" else None
        record = record | {"text": text, "script": script_of(output)}
    result = msgspec.convert(record, Result, strict=False)
    if result.script not in _SCRIPTS:
        raise ValueError("its script is unknown")
    if not all(0 <= score <= 1 for score in (result.scores or {}).values()):
        raise ValueError("a score is not from 0 to 1")
    # A spreadsheet's limits can change a text, and the offsets then point at other words.
    if result.edits and apply_edits(result.text or "", result.edits) != result.output:
        return replace(result, edits=[])
    return result


def _from_row(row: dict[str, Any]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    scores = {}
    cells: Iterable[tuple[str, Any]] = row.items()
    if f"input_{_OURS}status" in row:  # A run on an earlier run's table: the old scores are not ours.
        cells = dropwhile(lambda item: item[0] != f"{_OURS}id", cells)
    for name, cell in cells:
        value = None if cell == "" else cell
        if name.startswith(_SCORE):
            if value is not None:
                # A spreadsheet may have saved it again with a decimal comma.
                scores[name.removeprefix(_SCORE)] = float(str(value).replace(",", "."))
        elif name in (f"{_OURS}flags", f"{_OURS}edits"):
            record[name.removeprefix(_OURS)] = json.loads(value) if isinstance(value, str) else value or []
        elif name.startswith(_OURS):
            record[name.removeprefix(_OURS)] = None if value is None else str(value)
    return record | {"scores": scores or None}
