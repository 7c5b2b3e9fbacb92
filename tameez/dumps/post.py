"""What every reader yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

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
    # Where a record has several text columns: the text of each, and the one that `by_column` chose.
    texts: dict[str, str | None] = field(default_factory=dict, kw_only=True)
    column: str | None = field(default=None, kw_only=True)
    # The Arrow types of a Parquet file's columns. They are not stored with a stopped run's rows.
    types: Mapping[str, Any] | None = field(default=None, kw_only=True, compare=False)

    @property
    def subject(self) -> Any:
        """What the models are given. A meme has more to give than its text."""
        return self.text

    @property
    def text_fields(self) -> tuple[str, ...]:
        """The keys of `fields` that hold the several text columns; empty where there is one."""
        return tuple(name if name in self.fields else name.partition(".")[0] for name in self.texts)

    def by_column(self) -> Iterator[Self]:
        """A post for each text column that is filled. A record with no text still gives one."""
        filled = {name: text for name, text in self.texts.items() if text and text.strip()}
        if not filled:
            yield self
        for name, text in filled.items():
            key = name if name in self.fields else None
            yield replace(self, text=text, source=f"{self.source}#{name}", text_field=key, column=name)
