"""Bytes into text and lines, whatever the encoding and the line ends."""

import codecs
import re
from collections.abc import Iterable, Iterator

from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.streams import CHUNK, Stream
from tameez.errors import TameezError

# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# Decoding with "surrogateescape" leaves one of these for each byte that is not UTF-8.
_STRAY = re.compile("[\udc80-\udcff]")
# The start of a Devanagari letter, a punctuation mark or an emoji, from a text that was cut by bytes.
_CUT_CHARACTER = re.compile("\udce0[\udca4\udca5]|\udce2\udc80|\udcf0\udc9f[\udc80-\udcbf]?")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
# Windows-1252 spells a UTF-8 character by chance: `é…”` is a Chinese one. It then stands alone in a word.
_CHANCE = re.compile("(?<=[A-Za-z])[\u0250-\u02af\u0370-\u08ff\u3400-\u9fff](?![^\x00-\x7f])")
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}|(?:[\x81-\x9f][\x40-\x7e]){3}")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel: "CSV UTF-8") and try again.'


def decode(stream: Stream, context: Context) -> Iterator[str]:
    """The text in pieces. Bytes that are not UTF-8 are read as Windows-1252, however late they come."""
    head = stream.peek(CHUNK)
    wide = _wide_encoding(head)
    encoding, errors = (wide, "replace") if wide else ("utf-8-sig", "surrogateescape")
    start = codecs.getincrementaldecoder(encoding)(errors).decode(head)
    _refuse_binary(start)
    is_windows = not wide and _is_windows(start)
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    ended = False
    while not ended:
        data = stream.read(CHUNK)
        ended = not data
        text = decoder.decode(data, final=ended)
        if is_windows:
            text = _CHANCE.sub(lambda match: match[0].encode().decode("cp1252", "replace"), text)
        if not text.isascii() and _STRAY.search(text):
            context.warn(
                "some of it is not UTF-8 and was read as Windows-1252. "
                "If accents or quotes look wrong, save the file as UTF-8."
            )
            text = _CUT_CHARACTER.sub("\ufffd", text).translate(_WINDOWS_1252)
        if text:
            yield text


def split_lines(pieces: Iterable[str]) -> Iterator[str | None]:
    """Lines with their ends, and None for one that is too large.

    Unlike str.splitlines, this does not end a line at U+2028 or a form feed, which posts may hold.
    """
    parts: list[str] = []
    size = 0
    for piece in _keep_line_ends_whole(pieces):
        for line in _LINE.findall(piece):
            ended = line[-1] in "\r\n"
            if size or not ended:
                size += len(line)
                if size <= limits.MAX_RECORD:
                    parts.append(line)
                if not ended:
                    continue
                line = "".join(parts) if size <= limits.MAX_RECORD else None
                parts, size = [], 0
            yield line
    if size:
        yield "".join(parts) if size <= limits.MAX_RECORD else None


def _keep_line_ends_whole(pieces: Iterable[str]) -> Iterator[str]:
    held = ""
    for piece in pieces:
        piece = held + piece
        held = "\r" if piece.endswith("\r") else ""
        yield piece[: len(piece) - len(held)]
    yield held


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" not in head:
        return None
    # With no mark, UTF-16 shows in its high bytes: 0 for Latin letters, 9 for Devanagari.
    even, odd = (sum(head[start::2].count(high) for high in b"\0\x09") for start in (0, 1))
    if max(even, odd) > len(head) / 4 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(start: str) -> None:
    controls, strays = len(_CONTROL.findall(start)), len(_STRAY.findall(start))
    if (
        (controls >= 8 and controls > len(start) / 20)
        or (controls + start.count("\0") > len(start) / 50 and strays > len(start) / 5)
        or start.count("\0") > max(4, len(start) * 0.4)
    ):
        raise TameezError(
            "It holds binary data, not posts. Give text, CSV, JSON, Excel, Parquet or an account archive."
        )


def _is_windows(start: str) -> bool:
    """Whether the file is Windows-1252 throughout. Any other old encoding is refused."""
    strays = len(_STRAY.findall(start))
    if not strays:
        return False
    beyond_ascii = len(start) - len(start.encode("ascii", "ignore"))
    # Chinese, Japanese and Korean encodings are valid UTF-8 by chance for up to half of their characters.
    if strays < beyond_ascii / 2:
        return False
    lines = [line for line in start.encode("utf-8", "surrogateescape").splitlines() if line.strip()]
    foreign = sum(1 for line in lines if _FOREIGN_WORD.search(line))
    if foreign > len(lines) / 2:
        raise TameezError(f"Its encoding is none of UTF-8, UTF-16 and Windows-1252. {_SAVE_AS_UTF8}")
    return True
