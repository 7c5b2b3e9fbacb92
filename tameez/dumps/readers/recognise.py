"""Unpack a file, and hand what it holds to the reader of its format."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.files import choose_files, notes_beside
from tameez.dumps.readers.formats import FORMATS
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.streams import Stream, seekable, unpacked
from tameez.errors import TameezError

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_UNPACK = "Unpack it and give the folder"


def read_posts(stream: Stream, context: Context) -> Iterator[Post]:
    if context.layers > limits.MAX_LAYERS:
        raise TameezError(f"It is packed over the limit of {limits.MAX_LAYERS} layers deep. Unpack it first.")
    if (inner := unpacked(stream)) is not None:
        return read_posts(inner, replace(context, layers=context.layers + 1))
    return _zip_posts(stream, context) if stream.peek(4) in _ZIP else _file_posts(stream, context)


def _file_posts(stream: Stream, context: Context) -> Iterator[Post]:
    source, any_read = Source(stream, context), False
    for post in next(each for each in FORMATS if each.matches(source)).read(source):
        any_read = True
        yield post
    if stream.damage and not any_read:
        raise TameezError(f"It is cut off or damaged ({stream.damage}). Copy or download it again.")
    if stream.damage:
        problem = f"the file is cut off or damaged ({stream.damage})"
        context.warn(f"{problem}. The post before the break may be incomplete, and any after it are lost.")
        yield Post(None, f"{context.name}:end", problem=problem)


def _zip_posts(stream: Stream, context: Context) -> Iterator[Post]:
    with seekable(stream) as file:
        try:
            package = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise TameezError(
                f"The zip file or workbook is cut off or damaged ({error}). Copy or download it again."
            ) from error
        with package:
            # Windows' own zip writer has used backslashes.
            entries = {
                entry.filename.replace("\\", "/"): entry for entry in package.infolist() if not entry.is_dir()
            }
            if "xl/workbook.xml" in entries:
                from tameez.dumps.readers.excel import excel_posts  # Importing openpyxl is slow.

                _check(list(entries.values()))
                yield from excel_posts(file, context)
            elif "[Content_Types].xml" in entries or "mimetype" in entries:
                raise TameezError("It is a document that cannot be read here. Save it as .xlsx, CSV or text.")
            else:
                yield from _member_posts(package, entries, context)


def _member_posts(
    package: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo], context: Context
) -> Iterator[Post]:
    def opened(names: list[str]) -> Iterator[Stream]:
        _check([entries[name] for name in names])
        for name in names:
            try:
                member = package.open(entries[name])
            except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
                raise TameezError(f"Its file {name!r} is damaged. Copy or download it again.") from error
            with member:
                yield Stream(member)

    def notes(name: str) -> Iterator[Stream]:
        return opened(notes_beside(name, entries))

    names = choose_files(entries, context.warn)
    total, done = sum(entries[name].file_size for name in names), 0
    for name, stream in zip(names, opened(names), strict=True):
        context.tally.fraction = partial(_fraction, done, stream, total)
        inside = replace(context, name=f"{context.name}/{name}", layers=context.layers + 1)
        try:
            yield from read_posts(stream, replace(inside, notes=partial(notes, name)))
        except TameezError as error:
            raise TameezError(f"In {name!r}: {error}") from error
        done += entries[name].file_size


def _fraction(done: int, stream: Stream, total: int) -> float:
    return (done + stream.position) / max(1, total)


def _check(entries: list[zipfile.ZipInfo]) -> None:
    """zipfile never reads past the sizes that a file states, so they can be judged in advance."""
    limits.check_expansion(sum(e.compress_size for e in entries), sum(e.file_size for e in entries))
    for entry in entries:
        limits.check_expansion(entry.compress_size, entry.file_size)
        if entry.flag_bits & 1:
            raise TameezError(f"It has a password. {_UNPACK}.")
        # zipfile unpacks bzip2 and LZMA with no bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise TameezError(f"It uses a rare kind of zip compression. {_UNPACK}.")
