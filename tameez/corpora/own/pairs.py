"""Rewrite pairs from a user's table."""

import re
import warnings
from collections.abc import Sequence

import pandas as pd

from tameez.corpora.datasets import Pairs
from tameez.corpora.own.classes import rude_share
from tameez.corpora.own.posts import label_candidates
from tameez.corpora.own.splits import complete_splits, rows_of
from tameez.corpora.own.table import OwnTable, flaw_of, text_in
from tameez.corpora.prepare.rows import Row
from tameez.corpora.split_names import Split
from tameez.dumps.columns import is_prose, listed, plain_name, quoted
from tameez.errors import TameezError
from tameez.text.scripts import script_of

_CIVIL = re.compile(
    "civil|neutral|polite|rewrit|detox|non.?toxic|normali[sz]ed|paraphrase|^(target|tgt|output|after|reference)"
)
_RUDE = re.compile("toxic|rude|offensive|abusive|hate|original|^(source|src|input|before)")


def holds_pairs(table: OwnTable) -> bool:
    """Whether a column is named as rewrites are, or two hold sentences and none holds labels."""
    worded = _worded_columns(table)
    return len(worded) > 1 and (any(map(_is_named_civil, worded)) or not label_candidates(table))


def own_pairs(
    table: OwnTable, text_column: str | None, civil_column: str | None, splits: Sequence[Split]
) -> Pairs:
    rude, civil = _sides(table, text_column, civil_column)
    for note in table.notes:
        if "--text-column" not in note:  # the reader's guess is not the one used here
            warnings.warn(note, stacklevel=2)
    rows = rows_of(table, list(map(text_in, table.cells(rude))), splits)
    rewrites = [
        [text for text in map(text_in, cells) if not flaw_of(text)]
        for cells in zip(*map(table.cells, civil), strict=True)
    ]
    for row, texts in zip(rows, rewrites, strict=True):
        row.dropped = row.dropped or (None if texts else "empty")
    complete_splits(rows)
    table.warn_of_dropped([row.dropped for row in rows])
    pairs = [
        (table.name, row.split, row.original, text)
        for row, texts in zip(rows, rewrites, strict=True)
        for text in texts
        if not row.dropped
    ]
    return Pairs(pd.DataFrame(pairs, columns=["corpus", "split", "text", "civil"]).drop_duplicates())


def split_pairs(name: str, pairs: Sequence[tuple[str, str]]) -> Pairs:
    """Texts with their rewrites, split as a table of them would be."""
    rows = [Row("", "", text, script_of(text[:1000]), cleaned=text) for text, _ in pairs]
    complete_splits(rows)
    table = [(name, row.split, *pair) for row, pair in zip(rows, pairs, strict=True)]
    return Pairs(pd.DataFrame(table, columns=["corpus", "split", "text", "civil"]))


def _sides(table: OwnTable, text_column: str | None, civil_column: str | None) -> tuple[str, list[str]]:
    """The column of rude texts, and those of their rewrites: by name, else by where the rude words are."""
    worded = _worded_columns(table)
    rude = [table.column(text_column, "--text-column")] if text_column else []
    civil = [table.column(civil_column, "--civil-column")] if civil_column else []
    civil = civil or [name for name in worded if _is_named_civil(name) and name not in rude]
    rest = [name for name in worded if name not in (*rude, *civil)]
    if not rude and civil:
        found = [name for name in rest if not table.text_column_error and name == table.posts[0].text_field]
        rude = [name for name in rest if _RUDE.search(plain_name(name))] or found or rest
    elif rude and not civil and len(rest) == 1:
        civil = rest
    elif not rude and len(rest) == 2:
        shares = {name: rude_share(list(map(text_in, table.cells(name)))) for name in rest}
        milder, ruder = sorted(rest, key=shares.__getitem__)
        if shares[ruder] > 2 * shares[milder] + 0.05:
            rude, civil = [ruder], [milder]
            warnings.warn(
                f"{table.path}: the rude texts were taken from column {quoted(ruder)}, and their rewrites "
                f"from {quoted(milder)}. If that is wrong, give --text-column and --civil-column.",
                stacklevel=2,
            )
    if len(rude) != 1 or not civil or rude == civil:
        raise TameezError(
            f"It is not clear which columns of {table.path} hold the rude texts and their rewrites. "
            f"Give --text-column and --civil-column one each of: {listed(table.columns)}."
        )
    return rude[0], civil


def _is_named_civil(column: str) -> bool:
    return bool(_CIVIL.search(plain_name(column)))


def _worded_columns(table: OwnTable) -> list[str]:
    def is_worded(column: str) -> bool:
        texts = [cell for cell in table.cells(column) if isinstance(cell, str) and cell.strip()]
        is_varied = len(set(texts)) > min(5, len(texts) / 2)  # class names may be phrases too
        return is_varied and 2 * sum(map(is_prose, texts)) >= len(texts)

    return list(filter(is_worded, table.columns))
