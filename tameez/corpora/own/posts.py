"""Labelled posts from a user's table."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from tameez.corpora.datasets import Labelled
from tameez.corpora.own.classes import ABUSE, GENERIC_NAME, Classes, is_harmless_name, is_yes_or_no, labels_of
from tameez.corpora.own.splits import complete_splits, rows_of, split_column
from tameez.corpora.own.table import OwnTable, text_in
from tameez.corpora.prepare.cells import MAX_CLASSES, label_in
from tameez.corpora.prepare.duplicates import drop_duplicates
from tameez.corpora.split_names import Split
from tameez.dumps.columns import listed, plain_name
from tameez.errors import TameezError

# What collectors and this program add to a post has few values too.
_NOT_A_LABEL = re.compile(
    "^(tameez|user|author|date|created|time|unnamed|index$|source$|script$|group$)|id$|count$|retweet|repl[yi]"
    "|quote|verified|lang|sensitive|truncated|favou?rit|likes?$|annotator"
)


def own_posts(
    table: OwnTable, label_columns: Sequence[str], harmless: str | None, splits: Sequence[Split]
) -> Labelled:
    if table.text_column_error:
        raise table.text_column_error
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    columns = [table.column(name, "--label-column") for name in label_columns]
    texts, sources = [text_in(post.text) for post in table.posts], [post.source for post in table.posts]
    classes = [
        Classes(column, list(map(label_in, table.cells(column), sources)), texts, sources)
        for column in dict.fromkeys(columns or _label_columns(table))
    ]
    labels = pd.DataFrame(labels_of(classes, harmless, for_training="train" in splits))

    rows = rows_of(table, texts, splits)
    for row, targets, is_blank in zip(rows, labels.to_numpy(), labels.isna().all(axis=1), strict=True):
        row.label = str(targets.tolist())
        row.dropped = row.dropped or ("unlabelled" if is_blank else None)
    # Test rows all count, as they would in anyone else's figures for this file.
    drop_duplicates([row for row in rows if row.split != "test"])
    complete_splits(rows)
    table.warn_of_dropped([row.dropped for row in rows])
    posts = pd.DataFrame({"corpus": table.name, "split": [row.split for row in rows], "text": texts})
    return Labelled(posts.join(labels).loc[[not row.dropped for row in rows]], tuple(labels.columns))


def label_candidates(table: OwnTable) -> dict[str, bool]:
    """The columns that could hold classes, each with whether it holds only yes and no."""
    taken = {split_column(table), *(post.id_field for post in table.posts)}
    taken |= set() if table.text_column_error else {post.text_field for post in table.posts}
    candidates = {}
    for column in table.columns:
        if column in taken or _NOT_A_LABEL.search(plain_name(column)):
            continue
        try:
            counts = Counter(filter(None, (label_in(cell, "") for cell in table.cells(column))))
        except TameezError:  # fractions or lists
            continue
        is_yes_no = is_yes_or_no(counts)
        if counts and (is_yes_no or (len(counts) <= MAX_CLASSES and 2 * len(counts) <= counts.total())):
            candidates[column] = is_yes_no
    return candidates


def _label_columns(table: OwnTable) -> list[str]:
    """By name, even where a cell is mistyped, so that the error points at that cell. Else by content."""
    candidates = label_candidates(table)
    named = [name for name in table.columns if plain_name(name) in ("label", "labels", "class")]
    if len(named) == 1:
        return named
    about_abuse = [name for name in candidates if ABUSE.search(plain_name(name))]
    generic = [name for name in candidates if GENERIC_NAME.fullmatch(plain_name(name))]
    chosen = named or about_abuse or generic or list(candidates)
    if len(chosen) > 1:
        chosen = [name for name in chosen if not is_harmless_name(name)]
    if not candidates:
        raise TameezError(
            f"No column of {table.path} looks like labels. Give --label-column one of: "
            f"{listed(table.columns)}; or label the posts first, with `tameez corpora prepare --sheet`."
        )
    if not chosen or (len(chosen) > 1 and not all(map(candidates.get, chosen))):
        raise TameezError(
            f"More than one column could hold the labels. "
            f"Give --label-column one or more of: {listed(candidates)}."
        )
    if not about_abuse or len(chosen) < len(candidates):
        warnings.warn(
            f"Taking the labels from {listed(chosen)}. --label-column chooses others.", stacklevel=2
        )
    return chosen
