"""A user's table, read whole into columns."""

import re
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tameez.corpora.prepare.rows import Reason
from tameez.dumps.columns import asked_for, unnamed_column
from tameez.dumps.post import LONGEST_POST, Post
from tameez.dumps.reading import Dump
from tameez.dumps.writers.values import whole_characters
from tameez.errors import TameezError
from tameez.text.escapes import unescaped
from tameez.text.view import normalised

_FIRST_NAME = re.compile(r'"?([\w -]{1,40})"?[,;\t]')


@dataclass(frozen=True)
class OwnTable:
    """`posts` are the readable records. `text_column_error` is why no column was taken for their text."""

    path: Path
    posts: list[Post]
    columns: list[str]
    unreadable: int
    notes: list[str]  # the reader's warnings
    text_column_error: TameezError | None = None

    @property
    def name(self) -> str:
        return whole_characters(self.path.resolve().name.partition(".")[0]) or "own"

    def cells(self, column: str) -> list[Any]:
        return [post.fields.get(column) for post in self.posts]

    def column(self, wanted: str, option: str) -> str:
        return asked_for(wanted, self.columns, option)

    def warn_of_dropped(self, reasons: list[str | None]) -> None:
        """`reasons` has an entry for each post, which is None where it was kept."""
        counts = Counter(filter(None, reasons)) + Counter(unreadable=self.unreadable)
        if counts:
            causes = ", ".join(f"{count:,} {why.replace('_', ' ')}" for why, count in counts.most_common())
            read = len(self.posts) + self.unreadable
            warnings.warn(
                f"{self.path}: left out {counts.total():,} of {read:,} rows ({causes}).", stacklevel=2
            )


def read_table(path: Path, text_column: str | None, other_column: str | None = None) -> OwnTable:
    """`other_column` is any other that the user named. It can show a header that the reader missed."""
    if text_column is not None:
        return _read(path, text_column)
    table = _read_unasked(path)
    if other_column and unnamed_column(1) in table.columns:
        return _under_header(path, other_column) or table
    return table


def _under_header(path: Path, name: str) -> OwnTable | None:
    try:
        table = _read(path, name)  # the reader looks for a header that holds this name
        column = asked_for(name, table.columns, "--text-column")
    except TameezError:
        return None
    # A name that comes again below is a class, given by mistake for a column.
    if unnamed_column(1) in table.columns or column in map(text_in, table.cells(column)):
        return None
    others = [other for other in table.columns if other != column]
    return (
        _read(path, others[0])
        if len(others) == 1
        else replace(table, text_column_error=_ambiguous_text_column(path))
    )


def _ambiguous_text_column(path: Path) -> TameezError:
    return TameezError(f"It is not clear which column of {path} has the posts. Give --text-column.")


def _read_unasked(path: Path) -> OwnTable:
    try:
        table = _read(path, None)
    except TameezError as text_column_error:
        # A table of pairs has two columns that look like posts, and only its reader can tell them apart.
        with suppress(TameezError):
            return replace(_read(path, "1"), text_column_error=text_column_error)
        raise
    # Two columns of sentences can also pass for plain lines, which never have labels or rewrites.
    if table.columns == [unnamed_column(1)] and (header := _FIRST_NAME.match(table.posts[0].text or "")):
        with suppress(TameezError):
            return replace(_read(path, header[1]), text_column_error=_ambiguous_text_column(path))
    return table


def _read(path: Path, text_column: str | None) -> OwnTable:
    notes: list[str] = []
    records = list(Dump(path, text_column=text_column, warn=notes.append))
    posts = [post for post in records if not post.problem]
    columns = list(dict.fromkeys(name for post in posts for name in post.fields))
    return OwnTable(path, posts, columns, len(records) - len(posts), notes)


def text_in(cell: object) -> str:
    return "" if cell is None or cell != cell else whole_characters(unescaped(str(cell))).strip()


def flaw_of(text: str) -> Reason | None:
    if len(text) > LONGEST_POST:
        return "too_long"
    return None if any(map(str.isalnum, text)) or normalised(text) else "empty"
