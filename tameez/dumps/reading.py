"""Users' files in, posts out."""

import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tameez.dumps.columns import columns_asked_for
from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.damage import warn_of_damage
from tameez.dumps.readers.files import files_in_folder, notes_beside
from tameez.dumps.readers.recognise import read_posts
from tameez.dumps.readers.streams import Stream
from tameez.errors import TameezError


@dataclass(frozen=True)
class _Input:
    # None is standard input.
    path: Path | None
    name: str
    # None for a pipe, which can be read only once.
    size: int | None


class Dump:
    """The posts in some files, folders or standard input ("-"), read lazily and in order.

    Formats, compressions and encodings are told by content. A broken record comes as a Post with its
    `problem` set. A file that cannot be read at all, or a dump without a single post, raises TameezError.
    A record with several text columns is one Post, which `by_column` takes apart.

    `files` are the files that will be read. While reading, `notices` counts the records that are no posts,
    and `fraction_read` runs from 0 to 1 (it is None where a pipe is read). Iterating again starts afresh.
    """

    def __init__(
        self,
        paths: Sequence[Path | str] | Path | str,
        *,
        text_column: str | Sequence[str] | None = None,
        id_column: str | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self._context = partial(Context, text_columns=columns_asked_for(text_column), id_column=id_column)
        self._warn = warn
        self._inputs = _find_inputs([paths] if isinstance(paths, Path | str) else paths or ["-"], warn)
        self._has_pipe = any(source.size is None for source in self._inputs)
        self._started = False
        self.files = [source.path for source in self._inputs if source.path is not None]
        self.notices = 0
        self.fraction_read: float | None = None if self._has_pipe else 0.0

    def __iter__(self) -> Iterator[Post]:
        if self._has_pipe and self._started:
            raise TameezError("A pipe can be read only once. Save it to a file and give that.")
        self._started = True
        self._try_later_files()
        total = sum(source.size or 0 for source in self._inputs) or 1
        self.notices = done = 0
        self.fraction_read = None if self._has_pipe else 0.0
        without_posts = []
        for source in self._inputs:
            context = self._context(source.name, on_warning=self._warn)
            notices, size = self.notices, source.size
            tally, has_posts = context.tally, False
            for post in _posts(source, context):
                has_posts = True
                self.notices = notices + tally.notices
                if self.fraction_read is not None and size:
                    fraction = (done + size * min(1.0, tally.fraction())) / total
                    self.fraction_read = max(self.fraction_read, fraction)
                yield post
            self.notices, done = notices + tally.notices, done + (size or 0)
            if not has_posts:
                without_posts.append(_no_posts(source.name, tally.notices))
        self.fraction_read = None if self._has_pipe else 1.0
        if len(without_posts) == len(self._inputs):
            raise TameezError(f"{' '.join(without_posts[:3])} Check that this is the right input.")
        for message in without_posts:
            self._warn(message)

    def _try_later_files(self) -> None:
        """Meet a file that cannot be read now, and not hours into the run."""
        for source in self._inputs[1:]:
            if source.size is not None:
                with closing(_posts(source, self._context(source.name, on_warning=lambda _: None))) as posts:
                    next(posts, None)


def _find_inputs(paths: Sequence[Path | str], warn: Callable[[str], None]) -> list[_Input]:
    found: dict[Path | None, _Input] = {}
    names = Counter(Path(path).name for path in set(map(str, paths)))
    for given in paths:
        path = Path(given)
        if str(given) == "-":
            found.setdefault(None, _Input(None, "stdin", None))
            continue
        if not str(given):
            raise TameezError("An input path is empty. Give a file, a folder, or - for standard input.")
        with _naming(str(path)):
            name = path.as_posix() if names[path.name] > 1 else path.name
            files = {path: name}
            if path.is_dir():
                inside = files_in_folder(path, warn)
                if not inside:
                    raise TameezError("The folder holds no files of posts. Check the path.")
                files = {path / file: f"{name}/{file}" if name else file for file in inside}
            for file, name in files.items():
                size = file.stat().st_size
                # A name in another encoding could not be written to the results.
                name = os.fsencode(name).decode("utf-8", "replace")
                found.setdefault(file.resolve(), _Input(file, name, size if file.is_file() else None))
    return list(found.values())


def _posts(source: _Input, context: Context) -> Generator[Post, None, None]:
    with _naming(source.name), _opened(source.path) as file:
        stream = Stream(file)
        context.tally.fraction = lambda: stream.position / (source.size or 1)
        context = replace(context, notes=partial(_note_files, source.path))
        yield from warn_of_damage(read_posts(stream, context), context)


@contextmanager
def _opened(path: Path | None) -> Iterator[Any]:
    if path is not None:
        with path.open("rb") as file:
            yield file
    elif sys.stdin is None:
        raise TameezError("It is closed. Give a file instead.")
    else:
        # A notebook or a test may have put a stream of text in its place.
        yield getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode("utf-8", "replace"))


def _note_files(posts: Path | None) -> Iterator[Stream]:
    if posts is not None:
        for name in notes_beside(posts.name, sorted(path.name for path in posts.parent.iterdir())):
            with (posts.parent / name).open("rb") as file:
                yield Stream(file)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except TameezError as error:
        raise TameezError(f"{name}: {error}") from error
    except (FileNotFoundError, NotADirectoryError) as error:
        raise TameezError(f"{name} does not exist. Check the path.") from error
    except OSError as error:
        raise TameezError(
            f"Cannot read {name}: {error.strerror or error}. Mend that and try again."
        ) from error


def _no_posts(name: str, notices: int) -> str:
    return f"{name} holds no posts" + (f", only {notices:,} record(s) of other kinds." if notices else ".")
