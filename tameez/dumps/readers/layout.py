"""Whether text is a table, and in which dialect, or just one post a line.

Posts are full of commas and quotes, so a table needs evidence. Reading a table as lines leaves an id
in front of each post; reading lines as a table would hide part of each post. Doubt therefore means lines.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from tameez.dumps.cells import is_figure
from tameez.dumps.columns import ID_NAMES, TEXT_NAMES, plain_name
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.delimited import UNCLOSED, Dialect, Row, delimited_rows
from tameez.dumps.readers.headers import column, filled, guessed_header, is_name, named_header

_DELIMITERS = "\t,;|"
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
# "1,000 people" and "3,5 km" start with no id.
_NUMBER_IN_PROSE = re.compile(r"\d{1,3}(?:,\d{2,3})+\b(?!,)")


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    # The line that the header starts on; None where there is no header.
    header_line: int | None
    # Evidence, best first: a header with known names, agreeing rows, the number of columns.
    score: tuple[int, float, int] = (0, 0, 0)


def find_layout(lines: list[str | None], context: Context) -> Layout | None:
    """The layout that the first lines show, or None for one post a line."""
    declared = _SEPARATOR_LINE.match(lines[0] or "") if lines else None
    if declared and declared[1] != '"':
        lines = ["\n", *lines[1:]]
    is_declared = bool(declared) or context.suffix in _TABLE_SUFFIXES
    delimiters = declared[1] if declared and declared[1] != '"' else _DELIMITERS
    layouts = [
        layout
        for delimiter in delimiters
        if any(delimiter in line for line in lines if line)
        and (layout := _layout(lines, delimiter, is_declared, context))
    ]
    best = max(layouts, key=lambda layout: layout.score, default=None)
    single = _single_column(lines, context)
    if single and not (best and best.score[0]):
        return single
    if not best and _may_be_table(lines):
        context.warn("it was read as one post a line. If it is a table, give --text-column.")
    if best or not is_declared:
        return best
    # A spreadsheet with one column and no header still quotes its cells.
    return Layout(Dialect("\t" if context.suffix == ".tsv" else ",", width=1), None)


def _may_be_table(lines: list[str | None]) -> bool:
    texts = [line for line in lines if line and line.strip()]
    # In prose, a space follows the mark.
    return len(texts) > 1 and sum(1 for text in texts if re.search(r"[\t,;|]\S", text)) >= 0.9 * len(texts)


def is_separator_line(line: str | None) -> bool:
    return bool(line and _SEPARATOR_LINE.match(line))


def _layout(lines: list[str | None], delimiter: str, is_declared: bool, context: Context) -> Layout | None:
    dialect = Dialect(delimiter)
    rows = _rows(lines, dialect)
    header = _header(rows, context)
    sample = [rows[header[0]]] if header else rows
    later = [cell for row in sample for cell in row.cells[1:] if cell]
    if delimiter != "\t" and later and sum(cell.startswith(" ") for cell in later) > 0.8 * len(later):
        dialect = Dialect(delimiter, spaced=True)
        rows = _rows(lines, dialect)
        header = _header(rows, context)
    if not rows:
        return None
    counted = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    width = len(rows[header[0]].cells) if header else counted
    if width < 2:
        return None
    dialect = replace(dialect, width=width)
    header_line = rows[header[0]].line if header else None
    data = [row for row in _rows(lines, dialect) if row.line > (header_line or 0)]
    if header and header[1]:  # The sample may end inside a quoted cell, whose lines are no rows.
        unclosed = [row.line for row in delimited_rows(lines, dialect) if row.problem == UNCLOSED]
        data = [row for row in data if not unclosed or row.line < unclosed[-1]]
    agreeing = [row for row in data if len(row.cells) >= width and not filled(row.cells[width:])]
    share = len(agreeing) / len(data) if data else 1.0
    if header and header[1]:
        names = filled(rows[header[0]].cells)
        is_table = _header_holds(names, header[0], dialect, len(data), share, is_declared, context)
    else:
        is_table = share >= (0.7 if is_declared or header else 0.9) and _rows_hold(
            agreeing, lines, dialect, is_declared or context.text_column is not None, header is not None
        )
    return Layout(dialect, header_line, (int(bool(header and header[1])), share, width)) if is_table else None


def _rows(lines: list[str | None], dialect: Dialect) -> list[Row]:
    return [row for row in delimited_rows(lines, dialect) if not row.problem and filled(row.cells)]


def _header(rows: list[Row], context: Context) -> tuple[int, bool] | None:
    """The header's index, and whether it names the text column."""
    cells = [row.cells for row in rows]
    if (index := named_header(cells, context.text_column)) is not None:
        return index, True
    return (index, False) if cells and (index := guessed_header(cells)) is not None else None


def _header_holds(
    names: list[str], titles: int, dialect: Dialect, rows: int, share: float, declared: bool, context: Context
) -> bool:
    """Whether a line such as `like, comment, share` is a header and not a post."""
    plain = [plain_name(name) for name in names]
    if context.text_column is not None and plain_name(context.text_column) in plain:
        return True
    if any(name in ID_NAMES for name in plain) and (titles == 0 or share >= 0.5):
        return True
    is_tidy = not dialect.spaced and all(map(is_name, names))
    if titles == 0 and (declared or dialect.delimiter == "\t"):
        return is_tidy or share >= 0.8
    if titles == 0 and is_tidy:
        return share >= 0.6
    return share >= 0.9 and all(map(is_name, names)) and rows >= (1 if is_tidy or declared else 3)


def _rows_hold(
    rows: list[Row], lines: list[str | None], dialect: Dialect, declared: bool, has_header: bool
) -> bool:
    """Whether rows of one width, under no known name, are columns and not sentences with a comma each."""
    if not rows:
        return False
    delimiter, cells = dialect.delimiter, [row.cells for row in rows]
    starts = [lines[row.line - 1] or "" for row in rows]
    if delimiter == "," and not has_header and all(map(_NUMBER_IN_PROSE.search, starts)):
        return False if len(cells[0]) == 2 else declared
    columns = [column(cells, index) for index in range(dialect.width or 0)]
    has_figures = any(len(values) >= 0.9 * len(rows) and _mostly_figures(values) for values in columns)
    has_long_ids = any(values and all(v.isdecimal() and len(v) > 7 for v in values) for values in columns)
    if dialect.spaced:
        return has_long_ids or (has_figures and (declared or has_header))
    if declared and (has_header or has_figures or delimiter == "\t"):
        return True
    is_quoted = sum(f'"{delimiter}"' in line or f'{delimiter}"' in line for line in starts) > len(rows) / 2
    has_labels = any(
        len(values) == len(rows) and not any(" " in value for value in values) for values in columns
    ) and (declared or delimiter == "\t" or has_header)
    enough = 1 if declared or has_long_ids else 2 if delimiter == "\t" or has_header else 3
    return len(rows) >= enough and (has_figures or is_quoted or has_labels)


def _mostly_figures(values: list[str]) -> bool:
    return sum(map(is_figure, values)) >= 0.9 * len(values)


def _single_column(lines: list[str | None], context: Context) -> Layout | None:
    """A header that is one name: on the first line, or under a title and an empty line."""
    wanted = [] if context.suffix == ".txt" else list(TEXT_NAMES)
    wanted += [] if context.text_column is None else [plain_name(context.text_column)]
    is_declared = context.suffix in _TABLE_SUFFIXES or context.text_column is not None
    texts = [(line or "-").strip().strip('"') for line in lines[:10]]
    for index, text in enumerate(texts):
        is_first = not any(texts[:index])
        is_under_title = is_declared and (index == 1 or not texts[index - 1])
        if plain_name(text) in wanted and (is_first or is_under_title):
            return Layout(Dialect("\t" if context.suffix == ".tsv" else ",", width=1), index + 1)
    return None
