"""Text as posts: JSON, an archive's JavaScript, a delimited table, or one post a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.archive import ARCHIVE_PREFIX, NoteFiles, archive_posts
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.decoding import decode, split_lines
from tameez.dumps.readers.delimited import delimited_rows
from tameez.dumps.readers.json_records import json_records
from tameez.dumps.readers.json_values import COMMENT, json_values
from tameez.dumps.readers.layout import find_layout, is_separator_line
from tameez.dumps.readers.picking import SAMPLE_SIZE, pick_posts
from tameez.dumps.readers.streams import CHUNK, Stream
from tameez.dumps.readers.tables import table_posts
from tameez.errors import TameezError

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OBJECT = rf"\{{\s*(?:{_STRING}\s*:|\}}\s*(?:[,\]{{]|$))"
# `[deleted]`, `{sigh}` and `["quote"] said he` are posts.
_JSON_START = re.compile(
    rf"\s*(?:{_OBJECT}|\[[\s\[]*(?:null\s*,\s*)*(?:{_OBJECT}|\]\s*$|{_STRING}\s*(?:,\s*[\"\dn]|\]\s*$))"
    r"|\[\s*\[\s*[\d\"])"
)
_JSON_LINE = re.compile(rf"\s*{_OBJECT}")
_NOT_READ = [
    (re.compile(r"\s*\[?\{'[^'\n]+': "), "Python's printed form of records. Write them with json.dumps"),
    (
        re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE),
        "HTML or XML. Export the posts as CSV or JSON",
    ),
    (re.compile(r"\{\\rtf"), "a rich-text document. Save it as plain text"),
    (re.compile(r"version https://git-lfs"), "a Git LFS pointer. Fetch the real file with `git lfs pull`"),
]


def text_posts(stream: Stream, context: Context, notes: NoteFiles) -> Iterator[Post]:
    pieces = decode(stream, context)
    head = _take_head(pieces)
    if prefix := ARCHIVE_PREFIX.match(head):
        # Line numbers must survive the cut.
        rest = "\n" * prefix[0].count("\n") + head[prefix.end() :]
        return archive_posts(prefix["kind"], chain(filter(None, [rest]), pieces), context, notes)
    pieces = chain(filter(None, [head]), pieces)
    head = head[:CHUNK]  # A pipe hands over pieces of any size, which must not change the verdict.
    if _is_json(head, context):
        return pick_posts(json_records(json_values(pieces), context), context)
    for pattern, advice in _NOT_READ:
        if pattern.match(head):
            raise TameezError(f"It holds {advice}.")
    if context.suffix in _JSON_SUFFIXES and head.strip():
        context.warn("it holds no JSON, despite its name, and was read as text.")
    return _line_posts(split_lines(pieces), context)


def _take_head(pieces: Iterator[str]) -> str:
    head = ""
    while len(head) < CHUNK and (piece := next(pieces, "")):
        head += piece
    return head


def _is_json(head: str, context: Context) -> bool:
    head = re.sub(rf"\A(?:\s+|{COMMENT})*+", "", head)
    lines = [line for line in re.split("[\r\n]+", head) if line.strip()]
    objects = sum(1 for line in lines if _JSON_LINE.match(line))
    if context.suffix in _JSON_SUFFIXES and (objects or re.match(r'\s*(?:"|\{|\[(?![A-Za-z]))', head)):
        return True
    if _JSON_START.match(head):
        # One post that happens to be JSON does not make the lines below it broken.
        unlike = sum(1 for line in lines if not re.match(r'\s|[\[\]{}",]', line))
        return unlike <= max(1, len(lines) / 2)
    # The first line may be broken, as it is in the second half of a file that was split.
    return objects > len(lines) / 2


def _line_posts(lines: Iterator[str | None], context: Context) -> Iterator[Post]:
    sample: list[str | None] = []
    size = count = 0
    for line in lines:
        sample.append(line)
        size += len(line or "") + 50
        count += bool(line and line.strip())
        if count >= SAMPLE_SIZE or size > limits.MAX_RECORD // 16:
            break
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
