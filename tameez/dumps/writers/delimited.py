"""CSV and TSV."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tameez.dumps.writers.excel import MAX_CELL_LENGTH, MAX_ROWS, excel_length
from tameez.dumps.writers.table import Table
from tameez.dumps.writers.values import to_text

# Spreadsheets skip leading blanks, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def write_delimited(path: Path, table: Table, delimiter: str, raw: bool, warn: Callable[[str], None]) -> None:
    """Unless `raw`, write for a spreadsheet: no cell is a formula, and a BOM tells Excel that it is UTF-8."""
    holds_posts = [column.is_post for column in table.columns]
    rows = long_cells = 0
    with path.open("w", encoding="utf-8" if raw else "utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        names = [column.name for column in table.columns]
        writer.writerow(map(to_text, names) if raw else (_as_plain_cell(name, True) for name in names))
        for row in table.rows:
            cells = list(map(to_text, row) if raw else map(_as_plain_cell, row, holds_posts))
            writer.writerow(cells)
            rows += 1
            long_cells += sum(
                excel_length(cell) > MAX_CELL_LENGTH for cell in cells if len(cell) > MAX_CELL_LENGTH // 2
            )
    if rows >= MAX_ROWS and not raw:
        warn(f"The file is whole, but Excel shows only {MAX_ROWS:,} of its rows. An .xlsx output shows all.")
    if long_cells and not raw:
        warn(f"The file is whole, but {long_cells:,} cell(s) pass Excel's {MAX_CELL_LENGTH:,} characters.")


def without_guard(cell: str) -> str:
    """Undo the apostrophe that keeps a cell from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _as_plain_cell(value: Any, is_post: bool) -> str:
    text = to_text(value).replace("\x00", "\u2400")  # Many CSV readers end a cell at NUL.
    if _FORMULA.match(text) and (is_post or not _NUMBER.fullmatch(text)):
        return f"'{text}"
    return text
