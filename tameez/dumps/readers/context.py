"""What a reader is told about its input, and what it reports besides posts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from tameez.dumps.post import Post
from tameez.dumps.readers.streams import Stream

COMPRESSION_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")


class Record(NamedTuple):
    """A row or JSON object whose text is still to be picked. A record that is broken travels as a Post."""

    line: int
    fields: dict[str, Any]
    # The same record as a post of X's, with the other posts of its page by id.
    tweet: dict[str, Any] | None = None
    page: dict[str, dict[str, Any]] | None = None
    # The id of the chat that it is a turn of, which stands in where it has none of its own.
    conversation: Any = None


@dataclass
class Tally:
    """Shared by everything inside one file."""

    notices: int = 0
    fraction: Callable[[], float] = lambda: 0.0
    warned: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Context:
    name: str
    text_columns: tuple[str, ...]
    id_column: str | None
    on_warning: Callable[[str], None]
    # Opens the files that hold the long posts of an account archive.
    notes: Callable[[], Iterable[Stream]] = tuple
    layers: int = 0
    tally: Tally = field(default_factory=Tally)

    @property
    def text_column(self) -> str | None:
        """The first that was asked for. A table's header is found by it."""
        return self.text_columns[0] if self.text_columns else None

    @property
    def suffix(self) -> str:
        """The extension under any compression. It settles only what the content leaves open."""
        return format_suffix(self.name)

    def source(self, line: int) -> str:
        return f"{self.name}:{line}"

    def broken(self, line: int, problem: str, fields: dict[str, Any] | None = None) -> Post:
        return Post(None, self.source(line), fields=fields or {}, problem=problem)

    def warn(self, message: str, place: int | str | None = None) -> None:
        """Warn once a file, at the first line or source where it applies."""
        if message not in self.tally.warned:
            self.tally.warned.add(message)
            where = self.source(place) if isinstance(place, int) else place or self.name
            self.on_warning(f"{where}: {message}")


def format_suffix(name: str) -> str:
    path = PurePosixPath(name.lower())
    while path.suffix in COMPRESSION_SUFFIXES:
        path = path.with_suffix("")
    return path.suffix
