"""A delimited table, or one post a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tameez.dumps.cells import mostly_post_ids
from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.delimited import delimited_rows
from tameez.dumps.readers.json_records import JSON_SUFFIXES
from tameez.dumps.readers.layout import find_layout, is_separator_line
from tameez.dumps.readers.picking import SAMPLE_SIZE
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.tables import table_posts
from tameez.errors import TameezError

_NOT_READ = [
    (re.compile(r"\s*\[?\{'[^'\n]+': "), "Python's printed form of records. Write them with json.dumps"),
    (
        re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE),
        "HTML or XML. Export the posts as CSV or JSON",
    ),
    (re.compile(r"\{\\rtf"), "a rich-text document. Save it as plain text"),
    (re.compile(r"version https://git-lfs"), "a Git LFS pointer. Fetch the real file with `git lfs pull`"),
]


def line_posts(source: Source) -> Iterator[Post]:
    context, lines = source.context, source.lines()
    for pattern, advice in _NOT_READ:
        if pattern.match(source.head):
            raise TameezError(f"It holds {advice}.")
    if context.suffix in JSON_SUFFIXES and source.head.strip():
        context.warn("it holds no JSON, despite its name, and was read as text.")
    sample: list[str | None] = []
    size = count = 0
    for line in lines:
        sample.append(line)
        size += len(line or "") + 50
        count += bool(line and line.strip())
        if count >= SAMPLE_SIZE or size > limits.MAX_RECORD // 16:
            break
    if not context.text_columns and mostly_post_ids(
        [line.strip() for line in sample[1:] if line and line.strip()]
    ):
        raise TameezError("It holds the ids of posts, but not their text. Give a file that has the text.")
    layout = find_layout(sample, context)
    if layout is None:
        if count and (context.text_column is not None or context.id_column is not None):
            wanted = context.text_column or context.id_column
            raise TameezError(
                f"There is no column {wanted!r}: it holds one post a line. "
                "Leave out --text-column and --id-column, or give the file a header."
            )
        return _plain_posts(chain(sample, lines), context)
    if sample and is_separator_line(sample[0]):
        sample[0] = "\n"
    dialect = layout.dialect
    rows = delimited_rows(chain(sample, lines), dialect, context.warn)
    return table_posts(rows, layout.header_line, dialect.width or 1, context, dialect.delimiter)


def _plain_posts(lines: Iterable[str | None], context: Context) -> Iterator[Post]:
    """A blank line between posts is an empty post, so that result n belongs to line n."""
    last = 0
    for number, line in enumerate(lines, 1):
        text = None if line is None else line.rstrip("\r\n").removeprefix("\ufeff")
        if text in ("", "\x1a"):
            continue
        for blank in range(last + 1, number):
            yield Post("", context.source(blank))
        last = number
        yield context.broken(number, limits.TOO_LARGE) if text is None else Post(text, context.source(number))
