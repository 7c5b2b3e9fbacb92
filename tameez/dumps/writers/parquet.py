"""Parquet."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tameez.dumps.writers.table import Column, Table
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
# Values of these types do not survive as Python objects, and are written as text.
_NOT_KEPT = re.compile(r"\b(?:extension<|duration\[|halffloat|\w+_interval|\w+_union<)|^null$")
# A row group is held in memory, so it ends at about this many bytes however wide the rows are.
_GROUP_BYTES = 8_000_000
_CELL_BYTES = 64


def write_parquet(path: Path, table: Table) -> None:
    schema = _schema(table.columns)
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for group in _row_groups(table):
            arrays = list(map(pa.array, zip(*group, strict=True), schema.types))
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def widen_parquet(source: Path, target: Path, columns: Sequence[Column]) -> bool:
    """Copy a file, with nulls in the columns that it lacks. False if it has one of another name or type."""
    schema = _schema(columns)
    with pq.ParquetFile(source) as file:
        table = file.read()
    if any(
        field.name not in schema.names or schema.field(field.name).type != field.type
        for field in table.schema
    ):
        return False
    arrays = [table[f.name] if f.name in table.schema.names else pa.nulls(len(table), f.type) for f in schema]
    pq.write_table(pa.Table.from_arrays(arrays, schema=schema), target)
    return True


def _schema(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema([(whole_characters(column.name), _type_of(column)) for column in columns])


def _type_of(column: Column) -> pa.DataType:
    if not _keeps_its_type(column):
        return _TYPES[column.kind]
    kind = column.arrow_type
    # The indices of one input's dictionary may be too narrow for several inputs.
    return pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if pa.types.is_dictionary(kind) else kind


def _keeps_its_type(column: Column) -> bool:
    return column.arrow_type is not None and not _NOT_KEPT.search(str(column.arrow_type))


def _restored(kind: pa.DataType, value: Any) -> Any:
    """A value of the input as Arrow takes it. What JSON cannot hold has travelled as text."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _restored(field.type, value[field.name]) for field in kind}
    if pa.types.is_map(kind):
        pairs = (pair.values() if isinstance(pair, dict) else pair for pair in value)
        return [(_restored(kind.key_type, key), _restored(kind.item_type, item)) for key, item in pairs]
    if pa.types.is_nested(kind):
        return [_restored(kind.value_type, item) for item in value]
    if not isinstance(value, str):
        return value
    if pa.types.is_temporal(kind):
        return _moment(kind, value)
    if pa.types.is_decimal(kind):
        return Decimal(value)
    return b64decode(value) if "binary" in str(kind) else value


def _moment(kind: pa.DataType, text: str) -> date | time | int:
    parse = datetime if pa.types.is_timestamp(kind) else date if pa.types.is_date(kind) else time
    if re.search(r"[+-]\d\d:\d\d$", text) or parse is not datetime:
        with suppress(ValueError):
            return parse.fromisoformat(text)
    # NumPy holds nanoseconds, and years past 9999.
    return int(np.datetime64(text.removesuffix("Z"), getattr(kind, "unit", "D")).astype("int64"))


def _row_groups(table: Table) -> Iterator[list[Sequence[Any]]]:
    conversions = [
        partial(_restored, column.arrow_type) if _keeps_its_type(column) else _CONVERSIONS.get(column.kind)
        for column in table.columns
    ]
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
