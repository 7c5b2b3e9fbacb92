"""A stratified 80/10/10 split of whole groups."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from tameez.corpora.prepare.rows import Row
from tameez.corpora.split_names import SPLITS, Split

SHARES: dict[Split, float] = {"train": 0.8, "dev": 0.1, "test": 0.1}


def assign_splits(rows: Sequence[Row], seed: int) -> None:
    """Deal the groups out, each to the split that is furthest behind in its classes (Sainte-Laguë's rule).

    Large groups go first, so that single rows can even things out. Those are dealt script by script,
    which balances the scripts too.
    """
    dealt: Counter[tuple[Split, str | None]] = Counter()
    for group in sorted(groups_in(rows), key=lambda group: (-len(group), *_draw(group, seed))):
        labels = Counter(row.label for row in group)
        fullness = {
            split: sum(count * (dealt[split, label] + count / 2) for label, count in labels.items()) / share
            for split, share in SHARES.items()
        }
        split = min(SPLITS, key=fullness.__getitem__)
        for row in group:
            row.split = split
            dealt[split, row.label] += 1


def groups_in(rows: Sequence[Row]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.group].append(row)
    return list(groups.values())


def _draw(group: Sequence[Row], seed: int) -> tuple[str, bytes]:
    """A hash shuffles alike on every machine and in every version of Python."""
    text, script = min((row.cleaned, row.script) for row in group)
    return script, hashlib.sha256(f"{seed} {text}".encode("utf-8", "replace")).digest()
