"""The escalation file: every threat and every sexually abusive post, with what is needed to report it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tameez.dumps.writers.formats import format_of, write_table
from tameez.dumps.writers.jsonl import write_jsonl
from tameez.dumps.writers.table import Column, Table
from tameez.pipeline.result import Result
from tameez.review.origin import Origin
from tameez.review.severity import grave_kinds

_COLUMNS = [
    Column("id"),
    Column("kind"),
    Column("score", "float"),
    Column("author"),
    Column("repost", "bool"),
    Column("time"),
    Column("link"),
    Column("targets"),
    Column("text", is_post=True),
    Column("source"),
]


def escalation_row(result: Result, origin: Origin) -> list[Any]:
    kinds = grave_kinds(result)
    return [
        result.id,
        ", ".join(kinds),
        (result.scores or {}).get(kinds[0]),
        origin.author,
        origin.is_repost,
        origin.time,
        origin.link,
        " ".join(origin.targets),
        result.text,
        result.source,
    ]


def write_escalation(path: Path, rows: Iterable[list[Any]], warn: Callable[[str], None]) -> None:
    if format_of(path) == "jsonl":
        names = [column.name for column in _COLUMNS]
        write_jsonl(path, (dict(zip(names, row, strict=True)) for row in rows))
    else:
        write_table(path, Table(_COLUMNS, rows), raw_csv=False, warn=warn)
