"""Which format an output's name asks for."""

from collections.abc import Callable
from pathlib import Path

from tameez.dumps.writers.delimited import write_delimited
from tameez.dumps.writers.excel import write_excel
from tameez.dumps.writers.table import Table
from tameez.errors import TameezError

FORMATS = ("jsonl", "csv", "tsv", "xlsx", "parquet")
DELIMITERS = {"csv": ",", "tsv": "\t"}


def format_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension == "ndjson":
        return "jsonl"
    if extension not in FORMATS:
        choices = ", ".join(f".{name}" for name in FORMATS)
        raise TameezError(f"Cannot tell which format to write to {path}. End the name in one of {choices}.")
    return extension


def write_table(path: Path, table: Table, *, raw_csv: bool, warn: Callable[[str], None]) -> None:
    """Write any of the formats but JSON Lines, whose records are no table."""
    format_name = format_of(path)
    if format_name == "parquet":
        from tameez.dumps.writers.parquet import write_parquet  # Importing pyarrow is slow.

        write_parquet(path, table)
    elif format_name == "xlsx":
        write_excel(path, table, warn)
    else:
        write_delimited(path, table, DELIMITERS[format_name], raw_csv, warn)
