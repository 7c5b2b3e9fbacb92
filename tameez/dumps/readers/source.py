"""One file, unpacked, as a reader is given it."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from typing import IO

from tameez.dumps.readers.context import Context
from tameez.dumps.readers.decoding import NOT_TEXT, decode, is_binary, split_lines
from tameez.dumps.readers.streams import CHUNK, Stream, seekable
from tameez.errors import TameezError

_UNPACK = "Unpack it and give the folder"
_NOT_READ = [
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Office file. Save it as .xlsx or CSV"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", "an image. Judge it with `tameez memes`, or give text"),
    (rb"%PDF-\d", "a PDF. Export the posts as text, CSV or JSON"),
    (rb"SQLite format 3\x00", "an SQLite database. Export the table of posts as CSV"),
    (rb"ARROW1\x00|FEA1\x00", "an Arrow or Feather file. Save it as Parquet"),
    (rb"\x80[\x02-\x05][\x95c}\](]", "a pickle, which is not safe to open. Save the posts as Parquet or CSV"),
    (rb"7z\xbc\xaf|Rar!\x1a", f"a 7z or RAR archive. {_UNPACK}"),
    (rb".{257}ustar(?:\x00| +\x00)", f"a tar archive. {_UNPACK}"),
]


class Source:
    """Look at `start` or `head` to recognise a format. Then read once, by `lines`, `pieces` or `file`."""

    def __init__(self, stream: Stream, context: Context) -> None:
        self.context = context
        self.start = stream.peek(300)
        self._stream = stream
        self._rest = decode(stream, context)

    @property
    def head(self) -> str:
        """The first 65,536 characters. Asking a binary file for them raises TameezError."""
        return self._decoded[:CHUNK]

    def pieces(self) -> Iterator[str]:
        """The whole text, in pieces of any size."""
        return chain([self._decoded], self._rest)

    def lines(self) -> Iterator[str | None]:
        """Each line with its end, or None for one that is over the limit."""
        return split_lines(self.pieces())

    def file(self) -> AbstractContextManager[IO[bytes]]:
        """The bytes as a seekable file, for a binary format. `head` must not have been used."""
        return seekable(self._stream)

    @cached_property
    def _decoded(self) -> str:
        for magic, advice in _NOT_READ:
            if re.match(magic, self.start, re.DOTALL):
                raise TameezError(f"It is {advice}.")
        text = ""
        while len(text) < CHUNK and (piece := next(self._rest, "")):
            text += piece
        if is_binary(text):
            raise TameezError(NOT_TEXT)
        return text
