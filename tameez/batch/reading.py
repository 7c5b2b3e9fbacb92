"""The posts that a run is to judge: all of a dump's, or a sample."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tameez.batch.options import Options
from tameez.batch.sample import sample_posts
from tameez.dumps.post import Post
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

Warn = Callable[[str], None]
# Called for every post with the stage's name, the posts done, and the share done where that is known.
Progress = Callable[[str, int, float | None], None]


@dataclass(frozen=True)
class Texts:
    """Posts typed on the command line, in place of a `Dump`."""

    texts: Sequence[str]
    files: Sequence[Path] = ()
    notices: int = 0
    fraction_read: float | None = None

    def __iter__(self) -> Iterator[Post]:
        return (Post(text, f"argument:{number}") for number, text in enumerate(self.texts, 1))


class Reading:
    """Yields each post with its position in the whole input. A record gives one for each text column."""

    def __init__(self, dump: Dump | Texts, options: Options, progress: Progress | None = None) -> None:
        self.dump = dump
        self.sampled_from: int | None = None
        self._options = options
        self._progress = progress

    def __iter__(self) -> Iterator[tuple[int, Post]]:
        if self._options.sample:
            return sample_posts(self._posts(), self._options.sample, self._options.seed)
        return enumerate(self._posts())

    @property
    def is_live(self) -> bool:
        """Whether the next post may be long in coming."""
        return isinstance(self.dump, Dump) and self.dump.fraction_read is None and not self._options.sample

    def share(self, done: int) -> float | None:
        """How far the run is, where that is known."""
        if self._options.sample and self.sampled_from:
            return done / min(self._options.sample, self.sampled_from)
        # The reader runs ahead, so its having finished does not say how many posts are left.
        return None if self.dump.fraction_read == 1 else self.dump.fraction_read

    def _posts(self) -> Iterator[Post]:
        count = 0
        for count, post in enumerate((post for record in self.dump for post in record.by_column()), 1):
            if post.problem and self._options.strict:
                raise unreadable(post.source, post.problem)
            if self._options.sample and self._progress:
                self._progress("Sampling", count, self.dump.fraction_read)
            yield post
        self.sampled_from = count if self._options.sample else None


def unreadable(source: str, problem: str) -> TameezError:
    return TameezError(
        f"{source} cannot be read: {problem.rstrip('.')}. "
        "Mend it, or leave out --strict to skip such records."
    )
