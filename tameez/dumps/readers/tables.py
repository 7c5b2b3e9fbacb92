"""The rows of a CSV file or a sheet as posts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from tameez.dumps.cells import is_figure, is_prose
from tameez.dumps.columns import plain_name, unnamed_column
from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context, Record
from tameez.dumps.readers.delimited import Row
from tameez.dumps.readers.headers import column, filled, is_second_header
from tameez.dumps.readers.picking import choose_columns, pick_post, take_sample
from tameez.dumps.writers.delimited import without_guard
from tameez.errors import TameezError


def table_posts(
    rows: Iterable[Row], header_line: int | None, width: int, context: Context, delimiter: str | None = None
) -> Iterator[Post]:
    """Give `delimiter` for text, where a row of the wrong width means that its cells have shifted."""
    rows = iter(rows)
    header = None if header_line is None else _take_header(rows, header_line, context)
    headers: list[Row] = []
    section = _section(rows, header, width, context, headers)
    table = _Table(header, width, sample := take_sample(section), delimiter, context)
    yield from map(table.post, chain(sample, section))
    if header and context.text_columns:  # A column that was given by its position may have moved.
        context = replace(context, text_columns=tuple(table.columns.several or [table.columns.text]))
    while headers:
        line, header, _ = headers.pop()
        section = _section(rows, header, len(header), context, headers)
        try:
            table = _Table(header, len(header), sample := take_sample(section), delimiter, context)
        except TameezError as error:
            raise TameezError(f"Line {line} starts another table. {error}") from error
        yield from map(table.post, chain(sample, section))


def _take_header(rows: Iterator[Row], header_line: int, context: Context) -> list[Any]:
    for row in rows:
        if row.line >= header_line:
            return row.cells
        if filled(row.cells):
            context.tally.notices += 1
            context.warn(f"the header is on line {header_line}; what stands above it was left out.")
    return []


def _section(
    rows: Iterator[Row], header: list[Any] | None, width: int, context: Context, headers: list[Row]
) -> Iterator[Row]:
    """The rows with data, up to a different header, which is added to `headers`."""
    names = set(map(plain_name, filled(header or ())))
    for row in rows:
        if row.problem or (width == 1 and row.cells):  # pandas writes "" for a post that is missing.
            yield row
        elif row.cells == header:
            context.tally.notices += 1
        elif is_second_header(row.cells, names):
            context.tally.notices += 1
            headers.append(row)
            return
        elif any(cell.strip() if isinstance(cell, str) else cell is not None for cell in row.cells):
            yield row


class _Table:
    def __init__(
        self, header: list[Any] | None, width: int, sample: list[Row], delimiter: str | None, context: Context
    ) -> None:
        self._delimiter, self._context = delimiter, context
        rows = [row.cells for row in sample]
        self._names = _column_names(header, width)
        # A column with neither name nor values is only a trailing delimiter or a margin.
        self._spare = [
            name
            for index, name in enumerate(self._names)
            if width > 1 and not column([header or [], *rows], index)
        ]
        # Excel widens the header over whatever has spilt past it, so the true table may end sooner.
        self._end = width
        while header and self._end > 1 and _is_overflow(header, rows, self._end - 1):
            self._end -= 1
        whole = [row.cells for row in sample if not row.problem and not self._has_shifted(row.cells)]
        self._figures = [
            index for index in range(width) if (cells := column(whole, index)) and all(map(is_figure, cells))
        ]
        names = [name for name in self._names[: self._end] if name not in self._spare] or self._names
        if context.text_columns or context.id_column:
            names += [name for name in self._names[self._end :] if name not in self._spare]
        self.columns = choose_columns(names, [self._fields(cells) for cells in whole or rows], context)
        self._text = max(map(self._names.index, self.columns.several or [self.columns.text]))
        self._end = max(self._end, self._text + 1)
        self._is_ours = "tameez_status" in names
        beside = column(rows, self._text + 1)
        self._figures_beside = 2 * sum(map(is_figure, beside)) >= len(beside) > 1
        is_label = len(set(beside)) <= 5 and 2 * sum(map(is_prose, beside)) <= len(beside) > 1
        self._labels_beside = is_label and self._text + 2 == self._end

    def post(self, row: Row) -> Post:
        cells, problem = (row.cells, row.problem) if row.problem else self._mended(row)
        fields = self._fields(list(map(without_guard, cells)) if self._is_ours and self._delimiter else cells)
        if problem:
            return self._context.broken(row.line, problem, fields)
        return pick_post(Record(row.line, fields), self.columns, self._context)

    def _has_shifted(self, cells: list[Any]) -> bool:
        return self._delimiter is not None and (len(cells) < self._end or bool(filled(cells[self._end :])))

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

    def _mended(self, row: Row) -> tuple[list[Any], str | None]:
        """The cells of a row, put right where only one reading is likely; else the problem."""
        cells, width, text, delimiter = row.cells, len(self._names), self._text, self._delimiter
        warn = self._context.warn
        if width == 1 and delimiter:
            return [delimiter.join(cells)], None
        if not self._is_ours and (end := self._end_of_post(cells)) > text + 1:
            whole = [
                *cells[:text],
                (delimiter or ",").join(str(c or "") for c in cells[text:end]),
                *cells[end:],
            ]
            if self._fits(whole):
                warn("a post spills into the next cell; it was kept whole.", row.line)
                cells = whole + [""] * (self._end - len(whole))
        if delimiter and (filled(cells[width:]) or (len(cells) < self._end and not self._is_short(cells))):
            return row.cells, f"the row has {len(row.cells)} cell(s) where the table has {width}"
        if delimiter and len(cells) < self._end:
            warn("a row lacks its last cells; they were left empty.", row.line)
        unread = cells[self._end :] + cells[text + 1 : text + 2] * self._figures_beside
        if any(map(is_prose, filled(unread))) or (filled(cells[self._end :]) and not self._fits(cells)):
            warn("words stand outside the text column, and were not judged. A post may have spilt.", row.line)
        return cells[:width] if delimiter else cells, None

    def _end_of_post(self, cells: list[Any]) -> int:
        """The index after a post's last cell. An unquoted comma splits a post, mostly before a space."""
        end = self._text + 1
        beyond = [index for index in range(self._end, len(cells)) if filled([cells[index]])]
        if beyond and end == self._end:
            # In a column with no name, a number or a tick beside a post is someone's note.
            is_note = (
                beyond[-1] < len(self._names) and sum(map(str.isalpha, "".join(filled(cells[end:])))) < 2
            )
            is_apart = self._delimiter is None and beyond[0] > end
            return end if is_note or is_apart else beyond[-1] + 1
        while end < len(cells) and _follows_a_comma(cells[end]):
            is_surplus = bool(beyond) and end - self._text <= beyond[-1] + 1 - self._end
            if not (is_surplus or self._figures_beside or (self._labels_beside and is_prose(cells[end]))):
                break
            end += 1
        return end

    def _is_short(self, cells: list[Any]) -> bool:
        return self._text < len(cells) and self._fits(cells)

    def _fits(self, cells: list[Any]) -> bool:
        """Whether the cells hold numbers and dates where the other rows do."""
        figures = (
            cell
            for index in self._figures
            if index != self._text
            for cell in filled(cells[index : index + 1])
        )
        return all(map(is_figure, figures))


def _follows_a_comma(cell: Any) -> bool:
    return (
        isinstance(cell, str) and cell.startswith(" ") and any(map(str.isalpha, cell)) and not is_figure(cell)
    )


def _is_overflow(header: list[Any], rows: list[list[Any]], index: int) -> bool:
    """Whether a column has no name, and is mostly empty or holds what followed a comma."""
    own = [row[index] for row in rows if index < len(row) and not _follows_a_comma(row[index])]
    return not filled(header[index : index + 1]) and len(filled(own)) < 0.8 * max(1, len(rows))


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
