"""The rows of a Parquet file as posts."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context, Record
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.tweets import TWEET_FIELDS, is_tweet
from tameez.errors import TameezError

_BATCH_ROWS = 256


def parquet_posts(file: IO[bytes], context: Context) -> Iterator[Post]:
    try:
        # With a buffer, a row group is read a page at a time instead of whole.
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        limits.check_expansion(file.seek(0, 2), sum(chunk.total_uncompressed_size for chunk in chunks))
        yield from pick_posts(_records(table, context), context)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TameezError(f"The Parquet file is damaged ({error}). Copy or export it again.") from error


def _records(table: pq.ParquetFile, context: Context) -> Iterator[Record]:
    schema = table.schema_arrow
    # A flat table is read as its CSV would be. Nested columns are X's JSON in another wrapping.
    may_hold_tweets = any(field.name in TWEET_FIELDS and pa.types.is_nested(field.type) for field in schema)
    is_binary = (pa.types.is_binary, pa.types.is_large_binary)
    binary = [field.name for field in schema if any(test(field.type) for test in is_binary)]
    number = 0
    context.tally.fraction = lambda: number / max(1, table.metadata.num_rows)
    for batch in table.iter_batches(batch_size=_BATCH_ROWS, use_threads=False):
        for row in batch.to_pylist():
            number += 1
            for name in binary:
                row[name] = _as_text(row[name])
            yield Record(number, row, row if may_hold_tweets and is_tweet(row) else None)


def _as_text(value: Any) -> Any:
    """Hive and Impala store strings as bare bytes."""
    try:
        return value if value is None else value.decode()
    except UnicodeDecodeError:
        return value
