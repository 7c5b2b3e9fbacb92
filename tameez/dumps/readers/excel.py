"""The sheets of an Excel workbook as posts."""

import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import IO, Any

from openpyxl import Workbook, load_workbook
from openpyxl.utils.escape import unescape

from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.delimited import Row
from tameez.dumps.readers.headers import filled, guessed_header, named_header
from tameez.dumps.readers.picking import take_sample
from tameez.dumps.readers.tables import table_posts
from tameez.errors import TameezError

# XML parsers raise kinds of SyntaxError.
_DAMAGE = (SyntaxError, LookupError, ValueError, TypeError, OverflowError, EOFError, OSError)
# Python's writers sign a workbook with this, and store 0 for a formula that they cannot calculate.
_UNCALCULATED = 124519


def excel_posts(file: IO[bytes], context: Context) -> Iterator[Post]:
    @cache
    def workbook(values: bool) -> Workbook:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not used
            return load_workbook(file, read_only=True, data_only=values, keep_links=False)

    try:
        yield from _workbook_posts(workbook, context)
    except (*_DAMAGE, NotImplementedError, zlib.error, zipfile.BadZipFile) as error:
        raise TameezError(f"The workbook is damaged ({error}). Open it and save it again.") from error


def _workbook_posts(workbook: Callable[[bool], Workbook], context: Context) -> Iterator[Post]:
    """Read every sheet that names a text column, or else the one with the most cells."""
    rows = partial(_rows, workbook)
    sheets = workbook(False).worksheets
    sizes = {sheet.title: sheet.max_row or 0 for sheet in sheets if sheet.sheet_state == "visible"}
    samples = {name: [row for row in take_sample(rows(name)) if filled(row.cells)] for name in sizes}
    samples = {name: sample for name, sample in samples.items() if sample}
    headers = {
        name: named_header([row.cells for row in sample], context.text_column)
        for name, sample in samples.items()
    }
    chosen = [name for name, header in headers.items() if header is not None]
    if samples and not chosen:
        chosen = [max(samples, key=lambda name: sum(len(filled(row.cells)) for row in samples[name]))]
    hidden = [sheet.title for sheet in sheets if sheet.title not in sizes]
    if left_out := [name for name in samples if name not in chosen] + hidden:
        context.warn(
            f"left out sheet(s) that are hidden or have no text column: {', '.join(map(repr, left_out))}."
        )
    done, total = 0, sum(sizes[name] for name in chosen)
    context.tally.fraction = lambda: done / total if total else 0.0
    for name in chosen:
        cells = [row.cells for row in samples[name]]
        header = guessed_header(cells) if headers[name] is None else headers[name]
        header_line = None if header is None else samples[name][header].line
        width = max(map(len, cells[header or 0 :]))
        sheet = replace(context, name=f"{context.name}[{name}]") if len(chosen) > 1 else context
        for post in table_posts(rows(name), header_line, width, sheet):
            done += 1
            yield post


def _rows(workbook: Callable[[bool], Workbook], name: str) -> Iterator[Row]:
    """A formula gives its value. One that has none is a post that starts with "=", and is read as typed.

    openpyxl gives either formulas or values, so the sheet is read a second time from its first formula on.
    """
    value_rows, reached = _sheet_rows(workbook, name, values=True), 0
    for number, row in enumerate(_sheet_rows(workbook, name, values=False), 1):
        cells = [cell.value for cell in row]
        if formulas := [index for index, cell in enumerate(row) if cell.data_type == "f"]:
            values, reached = next(islice(value_rows, number - reached - 1, None)), number
            is_uncalculated = getattr(workbook(False).calculation, "calcId", None) == _UNCALCULATED
            for index in formulas:
                value, kind = values[index].value, values[index].data_type
                has_failed = kind == "e" or (
                    kind == "n" and (value is None or (is_uncalculated and not value))
                )
                cells[index] = cells[index] if has_failed and isinstance(cells[index], str) else value
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            yield Row(number, [_as_typed(cell) if isinstance(cell, str) else cell for cell in cells])


def _sheet_rows(workbook: Callable[[bool], Workbook], name: str, values: bool) -> Iterator[Any]:
    sheet: Any = workbook(values)[name]
    sheet.reset_dimensions()  # Some programs state them wrongly, and rows would be lost.
    yield from sheet.rows


def _as_typed(text: str) -> str:
    """Undo `_x000D_`. An emoji is escaped as two halves."""
    return (
        unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in text else text
    )
