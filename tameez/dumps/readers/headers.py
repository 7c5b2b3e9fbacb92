"""Which row of a table is its header, if any is."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from tameez.dumps.cells import is_figure, is_prose
from tameez.dumps.columns import ID_NAMES, TEXT_NAMES, plain_name

Cells = Sequence[Any]

_MAX_TITLE_ROWS = 30
_NOT_IN_A_NAME = re.compile(r"https?://|^@")


def named_header(rows: Sequence[Cells], text_column: str | None) -> int | None:
    """The index of the row that names a text column. `rows` are the first ones that are not blank."""
    wanted = TEXT_NAMES if text_column is None else (*TEXT_NAMES, plain_name(text_column))
    best, best_score = None, (0, 0)
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if best is not None and index > best + 1 and best_score > (1, 2):
            break  # Below a full header and a row of data, another header starts a second table.
        cells = filled(row)
        names = [plain_name(cell) for cell in cells]
        if not any(name in wanted for name in names if not name.isdecimal()):
            continue
        has_id = any(name in ID_NAMES for name in names)
        above, below = rows[:index], rows[index + 1 :]
        # A row of data can hold the word "comment" too, but then the rows above it are as wide as it is.
        is_doubtful = any(len(filled(title)) >= max(2, len(cells)) for title in above) or (
            len(cells) < 3 and any(map(is_figure, cells))
        )
        is_asked_for = text_column is not None and plain_name(text_column) in names
        if is_doubtful and not (has_id or is_asked_for or _heads(row, below)):
            continue
        if (score := (has_id + 1, len(cells))) > best_score:
            best, best_score = index, score
    return best


def guessed_header(rows: Sequence[Cells]) -> int | None:
    """The index of a row of unknown names, told from the data below it by its looks."""
    widths = sorted(len(filled(row)) for row in rows)
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        cells = filled(row)
        # pandas leaves the name of its index column blank.
        is_full = len(cells) + (not filled(row[:1])) >= max(2, widths[len(widths) // 2])
        if is_full and sum(map(is_name, cells)) >= 0.8 * len(cells):
            below = rows[index + 1 :]
            has_id = any(plain_name(cell) in ID_NAMES for cell in cells)
            if has_id or _heads(row, below) or _names_labels(row, below):
                return index
            if index == 0 and _names_prose(row, below):
                return index
        # What stands above a header is a title, `name, value` details, or a sparse row of group names.
        if (len(cells) > 1 and is_figure(cells[0])) or len(cells) >= max(3, widths[-1]):
            return None
    return None


def is_second_header(row: Cells, first: Collection[str]) -> bool:
    """Whether this row heads a file that was joined on. `first` is the plain names of the header above."""
    if not all(
        cell is None or (isinstance(cell, str) and len(cell) <= 60 and not cell.isdecimal()) for cell in row
    ):
        return False
    names = set(map(plain_name, filled(row)))
    known = [name for name in names if name in first or name in TEXT_NAMES or name in ID_NAMES]
    is_alike = len(known) == len(names) or not names.isdisjoint(ID_NAMES) or len(known) > 2
    return len(known) > 1 and is_alike and (names == set(first) or not names.isdisjoint(TEXT_NAMES))


def filled(row: Cells) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def is_name(cell: str) -> bool:
    return (
        len(cell) <= 60 and len(cell.split()) <= 5 and not is_figure(cell) and not _NOT_IN_A_NAME.search(cell)
    )


def column(rows: Sequence[Cells], index: int) -> list[str]:
    return filled([row[index] for row in rows if index < len(row)])


def _heads(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a word in this row stands above a column of numbers or dates."""
    for index, cell in enumerate(row):
        cells = column(below, index)
        is_word = bool(filled([cell])) and not is_figure(str(cell).strip())
        if is_word and cells and sum(map(is_figure, cells)) >= 0.9 * len(cells):
            return True
    return False


def _names_labels(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether this row's cells stand above two columns of a few recurring values, and are none of them."""
    columns = [(filled([cell]), column(below, index)) for index, cell in enumerate(row)]
    labels = [(name[0], cells) for name, cells in columns if name and 0 < 10 * len(set(cells)) <= len(cells)]
    return sum(name not in cells for name, cells in labels) >= max(2, len(labels) / 2)


def _names_prose(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether this row is single words that never come again, above at least one column of sentences."""
    columns = [column(below, index) for index in range(len(row))]
    names = [str(cell or "").strip() for cell in row]
    if any(" " in name or name in cells for name, cells in zip(names, columns, strict=True)):
        return False
    return any(cells and sum(map(is_prose, cells)) >= 0.8 * len(cells) for cells in columns)
