"""The rows of a CSV file or a sheet as posts."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tameez.dumps.columns import is_figure, unnamed_column
from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context, Record
from tameez.dumps.readers.delimited import Row
from tameez.dumps.readers.headers import column, filled
from tameez.dumps.readers.picking import choose_columns, pick_post, take_sample
from tameez.dumps.writers.delimited import without_guard


def table_posts(
    rows: Iterable[Row], header_line: int | None, width: int, context: Context, delimiter: str | None = None
) -> Iterator[Post]:
    """Give `delimiter` for text, where a row of the wrong width means that its cells have shifted."""
    rows = iter(rows)
    header = None if header_line is None else _take_header(rows, header_line, context)
    rows = (row for row in rows if row.problem or _holds_data(row, header, width, context))
    sample: list[Row] = take_sample(rows)
    table = _Table(header, width, sample, delimiter, context)
    for row in chain(sample, rows):
        yield table.post(row)


def _take_header(rows: Iterator[Row], header_line: int, context: Context) -> list[Any]:
    for row in rows:
        if row.line >= header_line:
            return row.cells
        if filled(row.cells):
            context.tally.notices += 1
            context.warn(f"the header is on line {header_line}; what stands above it was left out.")
    return []


def _holds_data(row: Row, header: list[Any] | None, width: int, context: Context) -> bool:
    cells = row.cells
    if width == 1:  # An empty line has no cells, but pandas writes "" for a post that is missing.
        return bool(cells)
    if cells == header:  # Files that were joined repeat their header.
        context.tally.notices += 1
        return False
    return any(cell.strip() if isinstance(cell, str) else cell is not None for cell in cells)


class _Table:
    def __init__(
        self, header: list[Any] | None, width: int, sample: list[Row], delimiter: str | None, context: Context
    ) -> None:
        self._delimiter, self._context = delimiter, context
        whole = [row.cells for row in sample if not row.problem and not self._has_shifted(row.cells, width)]
        self._names = _column_names(header, width)
        # A column with neither name nor values is only a trailing delimiter or a margin.
        self._spare = [
            name
            for index, name in enumerate(self._names)
            if width > 1 and not column([header or [], *(row.cells for row in sample)], index)
        ]
        self._figures = [
            index for index in range(width) if (cells := column(whole, index)) and all(map(is_figure, cells))
        ]
        names = [name for name in self._names if name not in self._spare] or self._names
        usable = whole or [row.cells for row in sample]
        self._columns = choose_columns(names, [self._fields(cells) for cells in usable], context)
        self._text_index = self._names.index(self._columns.text)
        self._text_is_last = self._columns.text == names[-1]
        self._is_our_csv = delimiter is not None and "tameez_status" in names

    def post(self, row: Row) -> Post:
        cells, problem, width = row.cells, row.problem, len(self._names)
        if not problem and self._delimiter and (len(cells) != width or (self._spare and cells[-1].strip())):
            cells, problem = self._mended(row, self._delimiter)
        fields = self._fields(list(map(without_guard, cells)) if self._is_our_csv else cells)
        if problem:
            return self._context.broken(row.line, problem, fields)
        return pick_post(Record(row.line, fields), self._columns, self._context)

    def _has_shifted(self, cells: list[Any], width: int) -> bool:
        return self._delimiter is not None and (len(cells) < width or bool(filled(cells[width:])))

    def _fields(self, cells: list[Any]) -> dict[str, Any]:
        fields = dict(zip(self._names, cells, strict=False))
        if len(cells) != len(self._names):
            fields |= dict.fromkeys(self._names[len(cells) :])
            beyond = enumerate(cells[len(self._names) :], len(self._names) + 1)
            fields |= {f"unnamed_{position}": cell for position, cell in beyond if filled([cell])}
        for name in self._spare:
            if not filled([fields[name]]):
                del fields[name]
        return fields

    def _mended(self, row: Row, delimiter: str) -> tuple[list[Any], str | None]:
        """The cells of a row of the wrong width where only one reading is likely, else the problem."""
        cells, width, text = row.cells, len(self._names), self._text_index
        if width == 1:
            return [delimiter.join(cells)], None
        if len(cells) >= width and not filled(cells[width:]):
            return cells[:width], None
        if len(cells) > width and self._text_is_last and self._fits(cells[:text]):
            self._context.warn(f"a post holds {delimiter!r} without quotes; it was kept whole.", row.line)
            return [*cells[:text], delimiter.join(cells[text:])], None
        if text < len(cells) < width and self._fits(cells):
            if any(name not in self._spare for name in self._names[len(cells) :]):
                self._context.warn("a row lacks its last cells; they were left empty.", row.line)
            return cells, None
        return cells, f"the row has {len(cells)} cell(s) where the table has {width}"

    def _fits(self, cells: list[str]) -> bool:
        """Whether the cells hold numbers and dates where the other rows do."""
        return all(is_figure(cell) for index in self._figures for cell in filled(cells[index : index + 1]))


def _column_names(header: list[Any] | None, width: int) -> list[str]:
    if header is None:
        return [unnamed_column(position) for position in range(1, width + 1)]
    names: dict[str, None] = {}
    for position in range(1, width + 1):
        name = stem = "".join(filled(header[position - 1 : position])) or f"unnamed_{position}"
        copies = 0
        while name in names:
            copies += 1
            name = f"{stem}.{copies}"
        names[name] = None
    return list(names)
