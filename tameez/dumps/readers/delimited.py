"""Lines into the cells of CSV rows, so that one bad quote costs at most its own row."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tameez.dumps.readers import limits

_UNCLOSED = "a quote opens here and never closes"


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
        self._loose_cell = re.compile(rf' ?"(.*?)" ?(?={mark}|$)|([^{mark}]*)')
        self._numbered = re.compile(rf'"?\d+"?{mark}')

    def rows(self) -> Iterator[Row]:
        number = 0
        delimiter, spaced = self._dialect.delimiter, self._dialect.spaced
        while (line := self._ahead.popleft() if self._ahead else next(self._lines, "")) != "":
            number += 1
            if line is None:
                yield Row(number, [], limits.TOO_LARGE)
                continue
            # Files that were joined keep their byte-order marks; DOS ends one with Ctrl-Z.
            line = line.lstrip("\ufeff\x1a")
            if '"' not in line:
                line = line.rstrip("\r\n")
                cells = line.split(delimiter) if line else []
                yield Row(number, [cell.lstrip(" ") for cell in cells] if spaced else cells)
                continue
            row, further_lines = self._quoted_row(line, number)
            for _ in range(further_lines):
                self._ahead.popleft()
            number += further_lines
            yield row

    def _quoted_row(self, line: str, number: int) -> tuple[Row, int]:
        """The row that starts with `line`, and how many more lines it takes."""
        reach = 0
        for backslashes in (False, True):
            cells, taken = self._parse(line, backslashes, alone=number < self._searched_to)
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

    def _parse(self, line: str, backslashes: bool, alone: bool) -> tuple[list[str] | None, list[str]]:
        taken = [line]

        def feed() -> Iterator[str]:
            size = 0
            while size <= limits.MAX_RECORD:
                yield taken[-1].replace('\\"', '""') if backslashes else taken[-1]
                size += len(taken[-1]) + 50  # What Python spends on holding a line counts too.
                if alone or not (following := self._line_ahead(len(taken) - 1)):
                    return
                taken.append(following)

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
        if not fits or (delimiter == "\t" and all(line.count("\t") == width - 1 for line in lines)):
            return True
        if self._warn and (numbered or len(lines) > 5):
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
        while at <= len(line) and len(cells) <= 10 * (self._dialect.width or 100):
            match = self._loose_cell.match(line, at)
            assert match  # The second alternative matches anywhere.
            quoted, bare = match.groups()
            # Doubled quotes close nothing.
            if bare and bare.startswith('"') and line[at + 1 :].replace('""', "").count('"') == 0:
                return Row(number, plain, _UNCLOSED)
            # In `"Hi" he said, "bye"` the outer quotes are the post's own.
            is_own = quoted is not None and re.match(r'[^"]*[^"\s]"\s', quoted)
            cells.append(match[0] if quoted is None or is_own else quoted.replace('""', '"'))
            at = match.end() + 1
        return Row(number, cells) if at > len(line) else Row(number, plain, _UNCLOSED)
