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
from tameez.pipeline.result import REASONS
from tameez.review.keys import RowKey, result_digest
from tameez.review.reviews import Decision
from tameez.review.triage import Queued
from tameez.text.edits import apply_edits
from tameez.text.spans import masking_edits

_WIDTHS = {
    "text": 52,
    "tameez_output": 42,
    "rewrite": 42,
    "tameez_masked": 42,
    "decision": 12,
    "tameez_key": 31,
}
_WRAPPED = ("text", "tameez_reason", "tameez_output", "rewrite", "tameez_masked", "tameez_flags")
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


def _row(queued: Queued, labels: Sequence[str]) -> list[Any]:
    priority, post, result = queued
    text = result.text or ""
    return [
        priority,
        text,
        result.status,
        result.reason and REASONS[result.reason],
        result.output if result.status != "clean" else None,
        None,
        None,
        *[None] * len(labels),
        ", ".join(result.flags),
        apply_edits(text, masking_edits(text, result.spans)) if result.spans else None,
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
        # The text format keeps a post or a rewrite that starts with = or @ from becoming a formula.
        style = {
            "valign": "top",
            "text_wrap": column.name in _WRAPPED,
            "num_format": "@" if column.kind == "text" else "General",
        }
        fill = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"} if is_input else {}
        cell_format = workbook.add_format(style | fill)
        # The filter's button covers the end of a header.
        sheet.set_column(
            index, index, _WIDTHS.get(column.name, len(column.name) + 3), workbook.add_format(style)
        )
        sheet.write_string(
            0, index, whole_characters(column.name), workbook.add_format({"bold": True, "bottom": 1} | fill)
        )
        for number, row in enumerate(rows, 1):
            value = row[index]
            if value and isinstance(value, str):
                sheet.write_string(number, index, whole_characters(value), cell_format)
            else:
                sheet.write(number, index, value, cell_format)
        if is_input and rows:
            sheet.data_validation(1, index, len(rows), index, _validation(column))
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError inside says what is wrong with the disk.


def _validation(column: Column) -> dict[str, Any]:
    if column.kind == "int":
        return {"validate": "list", "source": [1, 0], "input_message": _LABEL_HELP, "show_error": False}
    if column.name == "decision":
        return {"validate": "list", "source": list(get_args(Decision)), "input_message": _DECISION_HELP}
    return {"validate": "any", "input_message": _REWRITE_HELP}
