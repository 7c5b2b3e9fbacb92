"""Which files of a folder or a zip file are read, and in what order."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from tameez.dumps.readers.context import format_suffix
from tameez.dumps.readers.formats import FORMATS
from tameez.errors import TameezError

_DATA_SUFFIXES = {".zip", ".xlsx", ".xlsm", *(suffix for each in FORMATS for suffix in each.suffixes)}
_PAPERWORK = re.compile(r"(?:readme|licen[cs]e|copying|notice|citation)(?:\.\w+)?$", re.IGNORECASE)
# What a run of ours leaves beside its output.
_BESIDE_OUTPUT = re.compile(
    r"\.(?:jsonl|ndjson|[ct]sv|xlsx|parquet)\.(?:summary\.json$|partial/)", re.IGNORECASE
)
# Left by macOS, Spark and an open Excel.
_LITTER = re.compile(r"\.|~\$|__MACOSX$|_SUCCESS$|_(?:common_)?metadata$")
_ARCHIVE_POSTS = re.compile(r"(?:community-)?tweets?(?:-part\d+)?\.js")
_ARCHIVE_SIGNS = re.compile(r"(?:account|direct-messages?)\.js")
# Direct messages, contacts, pictures and the viewer: never opened.
_ARCHIVE_REST = re.compile(r"\.(?:js|html)$|(?:^|/)(?:assets|\w+_media)/")
_ARCHIVE_NOTES = re.compile(r"note-tweet(?:-part\d+)?\.js")


def visible_paths(folder: Path) -> Iterator[Path]:
    """Whatever is no folder, at any depth, save hidden files and other programs' litter."""

    def refuse(error: OSError) -> None:
        raise TameezError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    for parent, children, names in os.walk(folder, onerror=refuse):
        children[:] = filterfalse(_LITTER.match, children)
        yield from (Path(parent, name) for name in filterfalse(_LITTER.match, names))


def files_in_folder(folder: Path, warn: Callable[[str], None]) -> list[str]:
    """The paths, relative to `folder`, of the files to read."""
    found = [path.relative_to(folder).as_posix() for path in visible_paths(folder) if path.is_file()]
    return choose_files(found, lambda message: warn(f"{folder}: {message}"))


def choose_files(paths: Iterable[str], warn: Callable[[str], None]) -> list[str]:
    """The data files among `paths`, with 2 before 10. Of an account archive, only the posts are chosen."""
    visible = [path for path in paths if not any(map(_LITTER.match, PurePosixPath(path).parts))]
    visible = sorted(filterfalse(_BESIDE_OUTPUT.search, visible), key=natural_order)
    in_archive = any(_is(path, _ARCHIVE_POSTS, _ARCHIVE_SIGNS) for path in visible)
    chosen: list[str] = []
    left_out: list[str] = []
    for path in visible:
        if _is(path, _ARCHIVE_POSTS):
            chosen.append(path)
        elif not _is(path, _PAPERWORK) and not (in_archive and _ARCHIVE_REST.search(path)):
            (chosen if format_suffix(path) in _DATA_SUFFIXES else left_out).append(path)
    if left_out:
        shown = ", ".join(map(repr, left_out[:3])) + (", ..." if len(left_out) > 3 else "")
        warn(f"left out {len(left_out):,} file(s) by extension ({shown}). To read one, give its own path.")
    return chosen


def notes_beside(posts: str, paths: Iterable[str]) -> list[str]:
    """The files among `paths` that hold the long posts of an archive's file of posts."""
    parent = PurePosixPath(posts).parent
    return [path for path in paths if PurePosixPath(path).parent == parent and _is(path, _ARCHIVE_NOTES)]


def _is(path: str, *names: re.Pattern[str]) -> bool:
    return any(name.fullmatch(path.rpartition("/")[2]) for name in names)


def natural_order(path: str) -> tuple[list[tuple[str, int]], str]:
    # Without its extension, tweets.js comes before tweets-part1.js.
    pieces = re.findall(r"(\D*)(\d{0,30})", path.casefold().removesuffix(".js"))
    return [(letters, int(digits or -1)) for letters, digits in pieces], path
