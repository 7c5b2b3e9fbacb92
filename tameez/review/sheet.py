"""Writing review sheets.

The columns that a reviewer fills in start blank, which training takes as "not known". The model's results
stand in columns named `tameez_*`, which training never picks as labels.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from tameez.dumps.writers.formats import format_of, write_table
from tameez.dumps.writers.table import Column, Table
from tameez.dumps.writers.values import whole_characters
from tameez.pipeline.result import REASONS, Result
from tameez.review.keys import RowKey, result_digest
from tameez.review.reviews import Decision
from tameez.review.triage import Queued
from tameez.text.edits import apply_edits
from tameez.text.spans import masking_edits

# In characters. These columns wrap, and the others are as wide as their names.
_WRAPPED = dict.fromkeys(["text", "tameez_output", "rewrite", "tameez_masked"], 44)
_WRAPPED |= dict.fromkeys(["tameez_reason", "tameez_flags", "tameez_id", "tameez_source"], 22)
_LINE_HEIGHT, _MAX_ROW_HEIGHT = 15, 409  # points
# Excel shows these beside the selected cell, and takes at most 255 characters.
_DECISION_HELP = (
    "keep: publish the original. rewrite: publish your wording, or else tameez_output. "
    "mask: publish tameez_masked. withhold: do not publish. Blank: leave the status as it is."
)
_REWRITE_HELP = "Your own wording of the whole post. Leave it blank to accept tameez_output."
_LABEL_HELP = "1 if the label applies, 0 if it does not. Blank means not known."


def deal(queue: Sequence[Queued], reviewers: int, overlap: float) -> list[list[Queued]]:
    """A share of the posts, spread over the whole queue, goes to everyone. The rest go round in turn."""
    hands: list[list[Queued]] = [[] for _ in range(reviewers)]
    turn = 0
    for position, each in enumerate(queue):
        if math.ceil((position + 1) * overlap) > math.ceil(position * overlap):
            for hand in hands:
                hand.append(each)
        else:
            hands[turn % reviewers].append(each)
            turn += 1
    return hands


def write_sheet(
    path: Path, queue: Sequence[Queued], labels: Sequence[str], warn: Callable[[str], None]
) -> None:
    columns = [
        Column("tameez_priority"),
        Column("text", is_post=True),
        # This name also tells the reader that a CSV's leading apostrophes are ours.
        Column("tameez_status"),
        Column("tameez_reason"),
        Column("tameez_output", is_post=True),
        Column("decision"),
        Column("rewrite", is_post=True),
        *(Column(label, "int") for label in labels),
        Column("tameez_flags"),
        Column("tameez_masked", is_post=True),
        *(Column(f"tameez_score_{label}", "float") for label in labels),
        Column("tameez_id"),
        Column("tameez_source"),
        Column("tameez_key"),
    ]
    rows = [_row(each, labels) for each in queue]
    if format_of(path) == "xlsx":
        _write_workbook(path, columns, rows)
    else:
        write_table(path, Table(columns, rows), raw_csv=False, warn=warn)


def masked_text(result: Result) -> str | None:
    text = result.text or ""
    return apply_edits(text, masking_edits(text, result.spans)) if result.spans else None


def _row(queued: Queued, labels: Sequence[str]) -> list[Any]:
    priority, post, result = queued
    return [
        priority,
        result.text or "",
        result.status,
        result.reason and REASONS[result.reason],
        result.output if result.status != "clean" else None,
        None,
        None,
        *[None] * len(labels),
        ", ".join(result.flags),
        masked_text(result),
        *map((result.scores or {}).get, labels),
        result.id,
        result.source,
        str(RowKey(post, result_digest(result))),
    ]


def _write_workbook(path: Path, columns: Sequence[Column], rows: Sequence[Sequence[Any]]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    workbook = Workbook(path, {"tmpdir": str(path.parent), "use_zip64": len(rows) > 50_000})
    sheet = workbook.add_worksheet("review")
    for index, column in enumerate(columns):
        is_input = not column.name.startswith("tameez_") and column.name != "text"
        fill = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"} if is_input else {}
        # The text format keeps a post or a rewrite that starts with = or @ from becoming a formula.
        number_format = "@" if column.kind == "text" else "General"
        style = {"valign": "top", "text_wrap": column.name in _WRAPPED, "num_format": number_format}
        cell_format, header_format = (workbook.add_format(each | fill) for each in (style, {"bold": True}))
        # The filter's button covers the end of a header.
        sheet.set_column(index, index, _WRAPPED.get(column.name, len(column.name) + 4))
        sheet.write_string(0, index, whole_characters(column.name), header_format)
        for number, row in enumerate(rows, 1):
            value = row[index]
            if value and isinstance(value, str):
                sheet.write_string(number, index, whole_characters(value), cell_format)
            else:
                sheet.write(number, index, value, cell_format)
        if is_input and rows:
            sheet.data_validation(1, index, len(rows), index, _validation(column))
    for number, row in enumerate(rows, 1):
        sheet.set_row(number, _height(columns, row))
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError inside says what is wrong with the disk.


def _height(columns: Sequence[Column], row: Sequence[Any]) -> int:
    """Not every spreadsheet fits a row to its wrapped text on opening. Wrapping wastes part of each line."""
    lines = max(
        sum(len(line) // (_WRAPPED[column.name] - 4) + 1 for line in (cell or "").split("\n"))
        for column, cell in zip(columns, row, strict=True)
        if column.name in _WRAPPED
    )
    return min(lines * _LINE_HEIGHT + 4, _MAX_ROW_HEIGHT)


def _validation(column: Column) -> dict[str, Any]:
    if column.kind == "int":
        return {"validate": "list", "source": [1, 0], "input_message": _LABEL_HELP, "show_error": False}
    if column.name == "decision":
        return {"validate": "list", "source": list(get_args(Decision)), "input_message": _DECISION_HELP}
    return {"validate": "any", "input_message": _REWRITE_HELP}
