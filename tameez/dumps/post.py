"""What every reader yields."""

from dataclasses import dataclass, field
from typing import Any

LONGEST_POST = 100_000  # characters; X allows 25,000


@dataclass(frozen=True, slots=True)
class Post:
    """One record of a dump.

    `id` is None where the dump has none. `fields` holds the record as the input had it: every column of
    a table in its order, or every key of a JSON object. `problem` says why a record could not be read.
    `text_field` and `id_field` are the keys of `fields` that held the two, or None where no top-level key
    did. `text` can be fuller than its field: a retweet's field holds a cut copy of the original.
    """

    text: str | None
    source: str
    id: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    text_field: str | None = None
    id_field: str | None = None

    @property
    def subject(self) -> Any:
        """What the models are given. A meme has more to give than its text."""
        return self.text
