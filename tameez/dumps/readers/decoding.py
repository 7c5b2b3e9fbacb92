"""Bytes into text and lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.streams import CHUNK, Stream
from tameez.errors import TameezError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")
# No word in Windows-1252 has so many accents and signs in a row.
_GARBLED = re.compile(r"(?:([^\x00-\x7f])(?!\1)){6}")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
NOT_TEXT = (
    "It holds binary data, or text that is not all in one of UTF-8, UTF-16 and Windows-1252. "
    'If it holds posts, save it as UTF-8 (in Excel: "CSV UTF-8").'
)


def decode(stream: Stream, context: Context) -> Iterator[str]:
    """The text in pieces. The encoding is left open until the first byte that is not ASCII."""
    stream.peek(CHUNK)
    while (data := stream.read(CHUNK)) and data.isascii():
        yield data.decode()
    if not data:
        return
    import chardet  # Slow to import.

    sample = data + stream.peek(4) if data[-1] > 127 else data  # with the rest of its last character
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or (encoding == "Windows-1252" and _GARBLED.search(data.decode("latin-1"))):
        raise TameezError(NOT_TEXT)
    if encoding == "Windows-1252":
        context.warn("it was read as Windows-1252. If accents or quotes look wrong, save it as UTF-8.")
    yield from codecs.iterdecode(chain([data], iter(lambda: stream.read(CHUNK), b"")), encoding, "replace")


def is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(7, len(head) / 20) or head.count("\0") > max(1, len(head) / 10)


def split_lines(pieces: Iterable[str]) -> Iterator[str | None]:
    """Lines with their ends, and None for one that is too large.

    Unlike str.splitlines, this does not end a line at U+2028 or a form feed, which posts may hold.
    """
    parts: list[str] = []
    size = 0
    for piece in whole_line_ends(pieces):
        for line in _LINE.findall(piece):
            size += len(line)
            if size <= limits.MAX_RECORD:
                parts.append(line)
            if line[-1] in "\r\n":
                yield "".join(parts) if size <= limits.MAX_RECORD else None
                parts, size = [], 0
    if size:
        yield "".join(parts) if size <= limits.MAX_RECORD else None


def whole_line_ends(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that are not empty and part no CR from its LF."""
    held = ""
    for piece in pieces:
        piece = held + piece
        held = "\r" if piece.endswith("\r") else ""
        if piece != held:
            yield piece.removesuffix(held)
    if held:
        yield held
