"""The review sheet: a table that `tameez train classifier` reads once people have labelled it.

Its label columns start blank, which training takes as "not known". The model's guesses stand in columns
named `tameez_*`, which training never picks as labels.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from tameez.corpora.prepare.sheet import check_sheet_path
from tameez.dumps.readers.headers import filled
from tameez.dumps.reading import Dump
from tameez.dumps.writers.formats import write_table
from tameez.dumps.writers.table import Column, Table
from tameez.errors import TameezError
from tameez.pipeline.result import Result


def check_sheet(path: Path, inputs: Sequence[Path], force: bool) -> None:
    """--force is given to make the page again, and must not cost a day of labelling."""
    check_sheet_path(path, inputs, force)
    if path.exists() and _may_hold_labels(path):
        raise TameezError(
            f"{path} may hold someone's labels, so not even --force replaces it. "
            "Give --sheet another name, or --sheet-rows 0 for no sheet."
        )


def write_sheet(
    path: Path, queue: Sequence[tuple[str, Result]], labels: Sequence[str], warn: Callable[[str], None]
) -> None:
    columns = [
        Column("tameez_priority"),
        Column("text", is_post=True),
        *(Column(label, "int") for label in labels),
        # This name also tells the reader that a CSV's leading apostrophes are ours.
        Column("tameez_status"),
        Column("tameez_flags"),
        *(Column(f"tameez_score_{label}", "float") for label in labels),
        Column("tameez_id"),
        Column("tameez_source"),
    ]
    rows = (
        [
            priority,
            result.text,
            *[None] * len(labels),
            result.status,
            ", ".join(result.flags),
            *map((result.scores or {}).get, labels),
            result.id,
            result.source,
        ]
        for priority, result in queue
    )
    write_table(path, Table(columns, rows), raw_csv=False, warn=warn)


def _may_hold_labels(path: Path) -> bool:
    try:
        return any(
            post.problem or (name != "text" and not name.startswith("tameez_") and filled([cell]))
            for post in Dump(path, text_column="text", warn=lambda message: None)
            for name, cell in post.fields.items()
        )
    except TameezError:
        return True
