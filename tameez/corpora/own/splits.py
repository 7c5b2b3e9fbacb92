"""The splits of a user's table: their own, or those that `tameez corpora prepare` would make."""

import warnings
from collections import Counter
from collections.abc import Sequence

from tameez.corpora.own.table import OwnTable, flaw_of
from tameez.corpora.prepare.cells import split_in
from tameez.corpora.prepare.rows import Row, kept
from tameez.corpora.prepare.similarity import near_duplicate_groups
from tameez.corpora.prepare.splitting import SHARES, assign_splits
from tameez.corpora.split_names import Split
from tameez.dumps.columns import plain_name, quoted
from tameez.errors import TameezError
from tameez.text.fingerprint import fingerprint
from tameez.text.scripts import script_of

_SEED = 0  # not the recipe's, so that runs with several seeds share their splits
_SPLIT_COLUMNS = ("split", "set", "subset", "partition", "fold")


def split_column(table: OwnTable) -> str | None:
    for name in _SPLIT_COLUMNS:
        for column in table.columns:
            # The other names have other meanings too.
            if plain_name(column) == name and (
                name == "split" or "train" in map(plain_name, table.cells(column))
            ):
                return column
    return None


def rows_of(table: OwnTable, texts: Sequence[str], splits: Sequence[Split]) -> list[Row]:
    """A row for each post, with the user's split. Without one, a table that is only tested on is all test."""
    column = split_column(table)
    rows = []
    for post, text in zip(table.posts, texts, strict=True):
        row = Row("", post.source, text, script_of(text[:1000]), cleaned=text, dropped=flaw_of(text))
        if column is not None and not row.dropped:
            row.split = _split_in(post.fields.get(column), column, post.source)
            row.dropped = None if row.split else "no_split"
        elif tuple(splits) == ("test",):
            row.split = "test"
        rows.append(row)
    return rows


def complete_splits(rows: Sequence[Row]) -> None:
    """Deal out rows that have no split yet, and carve a dev split where the user's splits lack one."""
    _drop_leaks(kept(rows))
    rows = kept(rows)
    present = {row.split for row in rows}
    if present == {None}:
        _deal(rows)
    elif "train" in present and "dev" not in present:
        training = [row for row in rows if row.split == "train"]
        _deal(training)
        for row in training:
            row.split = "dev" if row.split == "dev" else "train"


def _split_in(cell: object, column: str, source: str) -> Split | None:
    try:
        return split_in(cell, source)
    except TameezError:
        raise TameezError(
            f"{source}: the split {quoted(cell)} is not train, dev or test. "
            f"Correct it, or rename the column {column!r} to have the rows split for you."
        ) from None


def _drop_leaks(rows: Sequence[Row]) -> None:
    """A text on both sides of a user's split stays held out."""
    held_out: set[str] = set()
    for split in ("test", "dev", "train"):
        forms = [(row, fingerprint(row.cleaned) or row.cleaned) for row in rows if row.split == split]
        for row, form in forms:
            row.dropped = "duplicate" if form in held_out else None
        held_out.update(form for _, form in forms)


def _deal(rows: Sequence[Row]) -> None:
    for row, group in zip(rows, near_duplicate_groups([row.cleaned for row in rows]), strict=True):
        row.group = group
    # Posts made from a template chain into a few huge groups, which would leave a split or a class empty.
    sizes = Counter(row.group for row in rows)
    if max(sizes.values()) > max(10, 2 * SHARES["dev"] * len(rows)):
        warnings.warn(
            "So many posts are near-duplicates of each other that they cannot be kept in one split. "
            "Dev and test figures will flatter the model.",
            stacklevel=2,
        )
        first: dict[str, int] = {}
        for at, row in enumerate(rows):
            row.group = first.setdefault(fingerprint(row.cleaned) or row.cleaned, at)
    assign_splits(rows, _SEED)
