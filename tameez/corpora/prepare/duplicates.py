"""One row for each text."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tameez.corpora.prepare.rows import Row, kept
from tameez.text.fingerprint import fingerprint

# A text on both sides of a user's split stays held out, so that their test set keeps its size.
_PRECEDENCE = {"test": 0, "dev": 1, "train": 2, None: 3}


def drop_duplicates(rows: Sequence[Row]) -> None:
    """Keep the first copy that has the commonest label. Where labels tie, no copy can be trusted."""
    copies_of: dict[str, list[Row]] = defaultdict(list)
    for row in kept(rows):
        copies_of[fingerprint(row.cleaned) or row.cleaned].append(row)
    for copies in copies_of.values():
        votes = Counter(row.label for row in copies if row.label is not None).most_common(2)
        if len(votes) == 2 and votes[0][1] == votes[1][1]:
            for row in copies:
                row.dropped = "conflicting_labels"
            continue
        label = votes[0][0] if votes else None
        chosen = min((row for row in copies if row.label == label), key=lambda row: _PRECEDENCE[row.split])
        for row in copies:
            if row is not chosen:
                row.dropped = "duplicate"
