"""Parquet."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tameez.dumps.writers.table import Table
from tameez.dumps.writers.values import to_text, whole_characters

_TYPES = {
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "long": pa.int64(),
    "float": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "datetime": pa.timestamp("us"),
    "instant": pa.timestamp("us", tz="UTC"),
    "bytes": pa.binary(),
    "edits": pa.list_(pa.struct([("start", pa.int32()), ("end", pa.int32()), ("replacement", pa.string())])),
    "spans": pa.list_(pa.struct([("start", pa.int32()), ("end", pa.int32()), ("label", pa.string())])),
}
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "text": to_text,
    "texts": lambda texts: [whole_characters(text) for text in texts],
    "edits": lambda edits: [{**edit, "replacement": whole_characters(edit["replacement"])} for edit in edits],
}
# A row group is held in memory, so it ends at about this many bytes however wide the rows are.
_GROUP_BYTES = 8_000_000
_CELL_BYTES = 64


def write_parquet(path: Path, table: Table) -> None:
    schema = pa.schema([(whole_characters(column.name), _TYPES[column.kind]) for column in table.columns])
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for group in _row_groups(table):
            arrays = list(map(pa.array, zip(*group, strict=True), schema.types))
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _row_groups(table: Table) -> Iterator[list[Sequence[Any]]]:
    conversions = [_CONVERSIONS.get(column.kind) for column in table.columns]
    group: list[Sequence[Any]] = []
    size = 0
    for row in table.rows:
        cells = [
            convert(value) if convert and value is not None else value
            for convert, value in zip(conversions, row, strict=True)
        ]
        group.append(cells)
        size += _CELL_BYTES * len(cells) + sum(len(cell) for cell in cells if isinstance(cell, str | bytes))
        if size >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
