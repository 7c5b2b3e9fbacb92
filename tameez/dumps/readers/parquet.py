"""The rows of a Parquet file as posts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context, Record
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.tweets import TWEET_FIELDS, is_tweet
from tameez.errors import TameezError

_BATCH_ROWS = 256
# Spark, Hive and pandas keep a partition's value in a folder's name: lang=hi/part-0.parquet.
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")


def parquet_posts(source: Source) -> Iterator[Post]:
    with source.file() as file:
        try:
            # With a buffer, a row group is read a page at a time. Nanoseconds would overflow after 2262.
            table = pq.ParquetFile(
                file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
            chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
            limits.check_expansion(file.seek(0, 2), sum(chunk.total_uncompressed_size for chunk in chunks))
            types = {field.name: field.type for field in table.schema_arrow if not _is_bytes(field.type)}
            for post in pick_posts(_records(table, source.context), source.context):
                yield replace(post, types=types)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise TameezError(f"The Parquet file is damaged ({error}). Copy or export it again.") from error


def _records(table: pq.ParquetFile, context: Context) -> Iterator[Record]:
    schema = table.schema_arrow
    # A flat table is read as its CSV would be. Nested columns are X's JSON in another wrapping.
    may_hold_tweets = any(field.name in TWEET_FIELDS and pa.types.is_nested(field.type) for field in schema)
    partitions = {
        unquote(name): _partition_value(value)
        for name, value in _PARTITION.findall(context.name)
        if unquote(name) not in schema.names
    }
    number = 0
    context.tally.fraction = lambda: number / max(1, table.metadata.num_rows)
    for batch in table.iter_batches(batch_size=_BATCH_ROWS, use_threads=False):
        for cells in zip(*map(_cells, batch.columns), strict=True):
            number += 1
            row = dict(zip(schema.names, cells, strict=True)) | partitions
            yield Record(number, row, row if may_hold_tweets and is_tweet(row) else None)


def _partition_value(text: str) -> int | str | None:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    return None if text == "__HIVE_DEFAULT_PARTITION__" else unquote(text)


def _cells(column: pa.Array) -> list[Any]:
    if "timestamp[ns" not in str(column.type):
        with suppress(OverflowError, ValueError):
            cells = column.to_pylist()
            return list(map(_as_text, cells)) if _is_bytes(column.type) else cells
    return list(map(_cell, column))


def _cell(scalar: pa.Scalar) -> Any:
    """A time that Python cannot hold, after the year 9999 or in nanoseconds, becomes ISO 8601 text."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(kind):
        return {name: _cell(field) for name, field in scalar.items()}
    if pa.types.is_nested(kind):
        return list(map(_cell, scalar.values))
    is_timestamp = pa.types.is_timestamp(kind)
    if not is_timestamp and not pa.types.is_date32(kind):
        return scalar.as_py()
    unit: Any = kind.unit if is_timestamp else "D"
    if unit != "ns" or scalar.value % 1000 == 0:
        with suppress(OverflowError, ValueError):
            return scalar.as_py()
    return f"{np.datetime64(scalar.value, unit)}{'Z' if is_timestamp and kind.tz else ''}"


def _is_bytes(kind: pa.DataType) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _as_text(value: Any) -> Any:
    """Hive and Impala store strings as bare bytes."""
    try:
        return value if value is None else value.decode()
    except UnicodeDecodeError:
        return value
