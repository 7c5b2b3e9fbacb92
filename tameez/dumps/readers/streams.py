"""Bytes that can be looked at before they are read, and unpacked as they are read."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from stat import S_ISREG
from typing import IO, Any

from tameez.dumps.readers import limits
from tameez.errors import TameezError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 1 << 16
# The third entry is a skippable zstd frame, which pzstd writes first.
_UNPACKERS: list[tuple[re.Pattern[bytes], Callable[[Any], Any]]] = [
    (re.compile(rb"\x1f\x8b"), gzip.open),
    (re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"), bz2.open),
    (re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"), zstd.open),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.open),
]
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


class Stream(io.RawIOBase):
    """Reads `source` from start to end. Where that is cut off or damaged, it ends and `damage` says why."""

    def __init__(self, source: Any, packed: "Stream | None" = None) -> None:
        self.source = source
        self.position = 0
        self.damage: str | None = None
        self._packed = packed
        self._ahead = bytearray()
        self._ended = False

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        while len(self._ahead) < size and not self._ended:
            self._fetch()
        return bytes(self._ahead[:size])

    def read(self, size: int = -1) -> bytes:
        if not self._ahead and not self._ended:
            self._fetch()
        data = bytes(self._ahead if size < 0 else self._ahead[:size])
        del self._ahead[: len(data)]
        self.position += len(data)
        return data

    def _fetch(self) -> None:
        try:
            # read1 hands over what a pipe has now, and all that came before a damaged spot.
            data = self.source.read1(CHUNK)
        except _DAMAGE as error:
            data, self.damage = b"", str(error) or "it ends too early"
        self._ended = not data
        self._ahead += data
        if self._packed is not None:
            self.damage = self._packed.damage if self._ended and self._packed.damage else self.damage
            limits.check_expansion(self._packed.position, self.position + len(self._ahead))


def unpacked(stream: Stream) -> Stream | None:
    """What a compressed stream holds, or None if it is not compressed."""
    start = stream.peek(16)
    for magic, unpack in _UNPACKERS:
        if magic.match(start):
            _refuse_bomb(stream, unpack)
            return Stream(unpack(stream), packed=stream)
    return None


def _refuse_bomb(stream: Stream, unpack: Callable[[Any], Any]) -> None:
    """Unpack the start on trial, so that a bomb is refused now and not after millions of its posts."""
    start = Stream(io.BytesIO(stream.peek(limits.FREE_EXPANSION // limits.MAX_EXPANSION)))
    trial = Stream(unpack(start), packed=start)
    while trial.read(CHUNK):
        pass


@contextmanager
def seekable(stream: Stream) -> Iterator[IO[bytes]]:
    """The whole of an unread stream as a file: zip and Parquet keep their index at the end."""
    # On Windows a pipe may claim to be seekable.
    if isinstance(stream.source, io.BufferedReader) and S_ISREG(os.fstat(stream.source.fileno()).st_mode):
        stream.source.seek(0)
        yield stream.source
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, CHUNK)
        if stream.damage:
            raise TameezError(f"It is cut off or damaged ({stream.damage}). Copy or download it again.")
        copy.seek(0)
        yield copy
