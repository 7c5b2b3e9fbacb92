"""The formats that are read. docs/inputs.md shows how to add one."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tameez.dumps.post import Post
from tameez.dumps.readers.archive import archive_posts, is_archive
from tameez.dumps.readers.json_records import is_json, json_posts
from tameez.dumps.readers.lines import line_posts
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.whatsapp import is_whatsapp, whatsapp_posts


class Format(NamedTuple):
    # The extensions that are picked up in a folder or a zip file.
    suffixes: tuple[str, ...]
    matches: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Post]]


def _is_parquet(source: Source) -> bool:
    return bool(re.match(rb"PAR1[\x00-\x08\x15-\x1f]", source.start))


def _parquet_posts(source: Source) -> Iterator[Post]:
    from tameez.dumps.readers.parquet import parquet_posts  # Importing pyarrow is slow.

    return parquet_posts(source)


# The first that matches reads the file. Binary formats come first, since the others decode its start.
FORMATS = [
    Format((".parquet", ".pq"), _is_parquet, _parquet_posts),
    Format((), is_archive, archive_posts),
    Format((".json", ".jsonl", ".ndjson"), is_json, json_posts),
    Format((".txt",), is_whatsapp, whatsapp_posts),
    Format(("", ".txt", ".csv", ".tsv", ".tab"), lambda source: True, line_posts),
]
