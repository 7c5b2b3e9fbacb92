"""Excel workbooks."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from tameez.dumps.writers.table import Column, Table
from tameez.dumps.writers.values import to_text

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
_MAX_EXACT_INTEGER = 10**15 - 1
_CUT_MARK = " [cut to fit Excel]"
_POST_COLUMN_WIDTH = 60


def excel_length(text: str) -> int:
    """Excel counts UTF-16 units, so most emoji are two."""
    return len(text.encode("utf-16-le")) // 2


def write_excel(path: Path, table: Table, warn: Callable[[str], None]) -> None:
    """Write row by row, through scratch files beside `path`. Rows that a sheet cannot hold go to the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    workbook = Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True})
    sheets = _Sheets(workbook, table.columns)
    try:
        for row in table.rows:
            sheets.append(row)
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError inside says what is wrong with the disk.
    finally:
        for sheet in workbook.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()

    if (count := len(workbook.worksheets())) > 1:
        warn(f"An Excel sheet holds {MAX_ROWS:,} rows, so the results go on over {count} sheets.")
    if sheets.cells_cut:
        warn(
            f"{sheets.cells_cut:,} cell(s) passed Excel's {MAX_CELL_LENGTH:,} characters and were cut, "
            f"the first at {sheets.first_cut}. A .jsonl, .csv or .parquet output keeps them whole."
        )


class _Sheets:
    def __init__(self, workbook: Any, columns: Sequence[Column]) -> None:
        self.cells_cut = 0
        self.first_cut = ""
        self._workbook = workbook
        self._columns = columns
        self._bold = workbook.add_format({"bold": True})
        # The text format keeps a cell that starts with = or @ as text even after someone edits it.
        self._text = workbook.add_format({"num_format": "@"})
        self._date = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._datetime = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._add_sheet()

    def append(self, row: Sequence[Any]) -> None:
        if self._row + 1 == MAX_ROWS:
            self._add_sheet()
        self._row += 1
        for index, value in enumerate(row):
            if value is not None:
                self._write(index, value)

    def _add_sheet(self) -> None:
        number = len(self._workbook.worksheets()) + 1
        self._sheet = self._workbook.add_worksheet("results" if number == 1 else f"results {number}")
        self._sheet.freeze_panes(1, 0)
        self._row = 0
        for index, column in enumerate(self._columns):
            self._sheet.set_column(index, index, _POST_COLUMN_WIDTH if column.is_post else 20)
            self._write_text(index, to_text(column.name), self._bold)

    def _write(self, index: int, value: Any) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._row, index, value)
        elif _is_exact_number(value):
            self._sheet.write_number(self._row, index, value)
        elif isinstance(value, date) and value.year > 1900 and getattr(value, "tzinfo", None) is None:
            style = self._datetime if isinstance(value, datetime) else self._date
            self._sheet.write_datetime(self._row, index, value, style)
        elif text := to_text(value):
            self._write_text(index, text, self._text)

    def _write_text(self, index: int, text: str, style: Any) -> None:
        if len(text) > MAX_CELL_LENGTH // 2 and excel_length(text) > MAX_CELL_LENGTH:
            kept = text.encode("utf-16-le")[: 2 * (MAX_CELL_LENGTH - len(_CUT_MARK))]
            text = kept.decode("utf-16-le", "ignore") + _CUT_MARK
            self.cells_cut += 1
            place = f"row {self._row + 1} of sheet '{self._sheet.name}', column {self._columns[index].name}"
            self.first_cut = self.first_cut or place
        self._sheet.write_string(self._row, index, text, style)


def _is_exact_number(value: Any) -> bool:
    """Excel keeps 15 digits, which would destroy an id."""
    if isinstance(value, int):
        return abs(value) <= _MAX_EXACT_INTEGER
    return isinstance(value, float) and math.isfinite(value)
