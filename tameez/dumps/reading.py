"""Users' files in, posts out."""

import csv
import json
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from tameez.dumps.post import Post
from tameez.errors import TameezError


class Dump:
    """The posts in some files, folders or standard input ("-"), read lazily and in order."""

    def __init__(
        self,
        paths: Sequence[Path | str],
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self.files = [Path(path) for path in paths if str(path) != "-"]
        self.notices = 0
        self.fraction_read: float | None = None
        self._text, self._id = text_column or "text", id_column or "id"
        for path in self.files:
            if not path.exists():
                raise TameezError(f"{path} does not exist. Check the path.")

    def __iter__(self) -> Iterator[Post]:
        if not self.files:
            yield from self._read("stdin", sys.stdin)
        for path in self.files:
            with path.open(encoding="utf-8-sig", newline="") as lines:
                yield from self._read(path.name, lines)

    def _read(self, name: str, lines: Iterable[str]) -> Iterator[Post]:
        lines = iter(lines)
        first = next(lines, "")
        lines = chain([first], lines)
        if not first.startswith("{") and not name.endswith(".csv"):
            for number, line in enumerate(lines, 1):
                yield Post(line.rstrip("\r\n"), f"{name}:{number}")
            return
        rows = map(json.loads, lines) if first.startswith("{") else csv.DictReader(lines)
        for number, row in enumerate(rows, 1):
            post_id = None if row.get(self._id) is None else str(row[self._id])
            yield Post(row.get(self._text), f"{name}:{number}", post_id, row, text_field=self._text)
