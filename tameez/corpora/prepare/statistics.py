"""Where every row went, by class and script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from tameez.corpora.prepare.rows import Reason, Row, kept
from tameez.corpora.prepare.splitting import groups_in
from tameez.corpora.split_names import SPLITS

ON_SHEET = "sheet"
NO_LABEL = "(no label)"
KEPT_FATES = (*SPLITS, ON_SHEET)


@dataclass(frozen=True, slots=True)
class Count:
    """How many rows of one class and script met one fate: a split, the sheet, or a reason for dropping."""

    fate: str
    label: str
    script: str
    rows: int


@dataclass(frozen=True, slots=True)
class Statistics:
    """`near_duplicates` counts the kept rows that share a group with another."""

    counts: Sequence[Count]
    near_duplicates: int

    @property
    def read(self) -> int:
        return sum(count.rows for count in self.counts)

    @property
    def kept(self) -> int:
        return sum(count.rows for count in self.counts if count.fate in KEPT_FATES)

    def table(self, by: Literal["label", "script"]) -> dict[str, dict[str, int]]:
        """Rows by fate, then by class or script, with a zero in every empty cell."""
        names = sorted({getattr(count, by) for count in self.counts}, key=class_order)
        table = {count.fate: dict.fromkeys(names, 0) for count in self.counts}
        for count in self.counts:
            table[count.fate][getattr(count, by)] += count.rows
        return table


def statistics_of(rows: Sequence[Row]) -> Statistics:
    fates = [*KEPT_FATES, *get_args(Reason)]
    tally = Counter((row.dropped or row.split or ON_SHEET, row.label or NO_LABEL, row.script) for row in rows)
    counts = [
        Count(*cell, tally[cell]) for cell in sorted(tally, key=lambda cell: (fates.index(cell[0]), cell))
    ]
    groups = groups_in([row for row in kept(rows) if row.split])
    return Statistics(counts, sum(len(group) for group in groups if len(group) > 1))


def class_order(label: str) -> tuple[bool, float, str]:
    """Numbers by value, then names."""
    is_number = len(label) <= 10 and label.removeprefix("-").isdecimal()
    return label == NO_LABEL, int(label) if is_number else float("inf"), label
