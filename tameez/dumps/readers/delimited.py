"""Lines into the cells of CSV rows, so that one bad quote costs at most its own row."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from tameez.dumps.readers import limits
from tameez.errors import TameezError

UNCLOSED = "a quote opens here and never closes"
_MAX_BARE_BREAKS = 50
_OWN_QUOTES = re.compile(r'[^"]*[^"\s]"\s')


class Row(NamedTuple):
    line: int
    cells: list[Any]
    problem: str | None = None


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    # Whether a space follows each delimiter.
    spaced: bool = False
    # The number of columns, once it is known. It tells a right reading of a doubtful quote from a wrong one.
    width: int | None = None


def delimited_rows(
    lines: Iterable[str | None], dialect: Dialect, warn: Callable[[str, int], None] | None = None
) -> Iterator[Row]:
    # The setting is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD))
    return _Splitter(iter(lines), dialect, warn).rows()


class _Splitter:
    def __init__(
        self, lines: Iterator[str | None], dialect: Dialect, warn: Callable[[str, int], None] | None
    ) -> None:
        self._lines = lines
        self._dialect = dialect
        self._warn = warn
        # Lines that were read in search of a closing quote.
        self._ahead: deque[str | None] = deque()
        self._searched_to = 0
        mark = re.escape(dialect.delimiter)
        self._quoted_cell = re.compile(rf' ?"(.*?)" ?(?={mark}|$)', re.DOTALL)
        self._wrapped = re.compile(rf'"[^"]*{mark}""')
        self._numbered = re.compile(rf'"?\d+"?{mark}')

    def rows(self) -> Iterator[Row]:
        number, usual_end = 0, ""
        delimiter, spaced = self._dialect.delimiter, self._dialect.spaced
        while (line := self._ahead.popleft() if self._ahead else next(self._lines, "")) != "":
            number += 1
            if line is None:
                yield Row(number, [], limits.TOO_LARGE)
                continue
            # Files that were joined keep their byte-order marks; DOS ends one with Ctrl-Z.
            line = line.lstrip("\ufeff\x1a")
            content = line.rstrip("\r\n")
            if '"' in line:
                row, further_lines = self._quoted_row(line, number)
            else:
                cells = content.split(delimiter) if content else []
                row, further_lines = Row(number, [cell.lstrip(" ") for cell in cells] if spaced else cells), 0
            if not further_lines and content:
                usual_end = usual_end or line[len(content) :]
                if line[len(content) :] != usual_end:
                    row, further_lines = self._rejoined_row(line, number, usual_end) or (row, 0)
            for _ in range(further_lines):
                self._ahead.popleft()
            number += further_lines
            if len(row.cells) > limits.MAX_COLUMNS and self._dialect.width != 1:
                row = Row(row.line, [], limits.TOO_WIDE)
            yield row

    def _rejoined_row(self, line: str, number: int, usual_end: str) -> tuple[Row, int] | None:
        """Writers quote only their own kind of line end: pandas has left a post's bare CR unquoted."""
        width = self._dialect.width or 0
        for index in range(_MAX_BARE_BREAKS if width > 1 else 0):
            following = self._line_ahead(index)
            if not following:
                break
            line += following
            row = self._loose_row(line.rstrip("\r\n"), number)
            if len(row.cells) > width:
                break
            if following[len(following.rstrip("\r\n")) :] == usual_end:
                is_whole = len(row.cells) == width and not row.problem and following.strip()
                return (row, index + 1) if is_whole else None
        return None

    def _quoted_row(self, line: str, number: int) -> tuple[Row, int]:
        """The row that starts with `line`, and how many more lines it takes."""
        if unwrapped := self._unwrapped(line):
            return Row(number, unwrapped), 0
        reach = 0
        for backslashes in (False, True):
            cells, taken = self._parse(line, number, backslashes)
            fits = cells is not None and self._dialect.width in (None, len(cells))
            # A row of the wrong width may still come right with \" as an escape.
            is_final = fits or backslashes or '\\"' not in line
            if cells is not None and is_final and not self._swallows_rows(taken, fits, number):
                return Row(number, cells), len(taken) - 1
            reach = max(reach, len(taken) - 1)
            if not any('\\"' in part for part in taken):
                break
        # A quote that opens before that line would fail at the same place. Searching again is quadratic.
        self._searched_to = max(self._searched_to, number + reach)
        return self._loose_row(line.rstrip("\r\n"), number), 0

    def _unwrapped(self, line: str) -> list[str] | None:
        """Excel opens a file with its locale's delimiter, and then saves each whole row as a quoted cell."""
        delimiter, width = self._dialect.delimiter, self._dialect.width or 0
        if width < 2 or not self._wrapped.match(line):
            return None
        outer = ";" if delimiter == "," else ","
        with suppress(csv.Error):
            inner = outer.join(next(csv.reader([line], delimiter=outer, strict=True))).rstrip(outer)
            cells = next(csv.reader([inner], delimiter=delimiter, strict=True))
            return cells if len(cells) == width else None
        return None

    def _parse(self, line: str, number: int, backslashes: bool) -> tuple[list[str] | None, list[str]]:
        taken = [line]

        def feed() -> Iterator[str]:
            size = 0
            while size <= limits.MAX_RECORD:
                yield taken[-1].replace('\\"', '""') if backslashes else taken[-1]
                size += len(taken[-1])
                if number < self._searched_to or not (following := self._line_ahead(len(taken) - 1)):
                    return
                taken.append(following)
            # Tab-separated files are often written with no quoting at all.
            if self._warn and self._dialect.delimiter != "\t":
                raise TameezError(
                    f"The quoted cell that opens on line {number} is over the limit of "
                    f"{limits.MAX_RECORD:,} characters. Close its quote, or shorten it."
                )

        delimiter, spaced = self._dialect.delimiter, self._dialect.spaced
        try:
            return next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True)), taken
        except csv.Error:
            return None, taken

    def _line_ahead(self, index: int) -> str | None:
        if index == len(self._ahead):
            self._ahead.append(next(self._lines, ""))
        return self._ahead[index]

    def _swallows_rows(self, taken: list[str], fits: bool, number: int) -> bool:
        """Whether a cell of several lines is really several rows, between two quotes that pair by chance."""
        width, delimiter = self._dialect.width, self._dialect.delimiter
        if len(taken) == 1 or width is None or width == 1:
            return False
        numbered = self._numbered.match(taken[0])
        lines = [line for line in taken if line.strip()]
        if not all(line.count(delimiter) >= width - 1 for line in lines):
            return False
        if numbered and not all(map(self._numbered.match, lines)):
            return False
        # Tab-separated files are often written with no quoting at all, and posts hold no tabs.
        is_exact = all(line.count(delimiter) == width - 1 for line in lines)
        if not fits or (delimiter == "\t" and is_exact):
            return True
        if self._warn and (numbered or (is_exact and len(lines) > 5)):
            self._warn(
                "a quoted cell runs over lines that look like rows. If they are, close the quote.", number
            )
        return False

    def _loose_row(self, line: str, number: int) -> Row:
        """Read a line whose quotes break the rules: they were part of the post, and nobody escaped them."""
        delimiter = self._dialect.delimiter
        plain = line.split(delimiter)
        if self._dialect.width == 1 or (delimiter == "\t" and self._dialect.width in (None, len(plain))):
            return Row(number, plain)
        cells: list[str] = []
        at = 0
        while at <= len(line):
            match = self._quoted_cell.match(line, at)
            if match is None and line.startswith(('"', ' "'), at):
                # No cell from here on ends in a quote. Doubled quotes close nothing.
                is_unclosed = '"' not in line[at:].lstrip(" ")[1:].replace('""', "")
                return Row(number, cells + line[at:].split(delimiter), UNCLOSED if is_unclosed else None)
            end = match.end() if match else line.find(delimiter, at)
            end = len(line) if end < 0 else end
            # In `"Hi" he said, "bye"` the outer quotes are the post's own.
            is_bare = match is None or _OWN_QUOTES.match(match[1])
            cells.append(match[1].replace('""', '"') if match and not is_bare else line[at:end])
            at = end + 1
        return Row(number, cells)
