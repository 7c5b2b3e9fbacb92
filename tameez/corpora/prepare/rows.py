"""A post on its way into a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tameez.corpora.split_names import Split

Reason = Literal[
    "unreadable",
    "empty",
    "too_long",
    "too_short",
    "duplicate",
    "conflicting_labels",
    "unlabelled",
    "no_split",
]


@dataclass(slots=True)
class Row:
    """Every post read becomes a row, and a dropped one keeps its reason, so that the counts add up.

    `script` is that of the post as it was read. Near-duplicates share a `group`.
    """

    id: str
    source: str
    original: str
    script: str
    cleaned: str = ""
    label: str | None = None
    split: Split | None = None
    group: int = 0
    dropped: Reason | None = None


def kept(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if not row.dropped]
