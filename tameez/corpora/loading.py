"""Data to train or test on, from a public corpus's name, a prepared folder or a user's table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pandas as pd

from tameez.corpora.datasets import Labelled, Pairs
from tameez.corpora.own.classes import Classes, labels_of
from tameez.corpora.own.pairs import holds_pairs, own_pairs
from tameez.corpora.own.posts import own_posts
from tameez.corpora.own.table import read_table
from tameez.corpora.prepare.folder import MANIFEST, load_corpus
from tameez.corpora.public import GOLD, PAIR_CORPORA, public_labelled, public_pairs
from tameez.corpora.sources import source as described
from tameez.corpora.split_names import SPLITS, Split, check_splits
from tameez.corpora.splits import PublicCorpora
from tameez.corpora.tables import TABLES
from tameez.errors import TameezError

Data = TypeVar("Data", Labelled, Pairs)


def load_posts(
    source: str | Path,
    *,
    text_column: str | None = None,
    label_columns: Sequence[str] = (),
    harmless: str | None = None,
    corpora: Path | None = None,
    splits: Sequence[Split] = SPLITS,
) -> Labelled:
    """Labelled posts. `harmless` is the class that is no abuse; `corpora` is a local copy of the public ones.

    A table with no split column is split 80/10/10, or is all test if no other split is asked for.
    """
    check_splits(splits)
    label_columns = [label_columns] if isinstance(label_columns, str) else label_columns
    if name := _public_name(source, splits, text_column or label_columns or harmless):
        data = (
            public_pairs(name, PublicCorpora(corpora), splits).as_posts()
            if name in PAIR_CORPORA
            else public_labelled(name, PublicCorpora(corpora), splits)
        )
    elif _is_prepared(source):
        if text_column or label_columns:
            raise TameezError(f"{source} is a prepared corpus, with fixed columns. Leave those options out.")
        data = _prepared(Path(source), harmless, splits)
    else:
        table = read_table(Path(source), text_column, next(iter(label_columns), None))
        data = own_posts(table, label_columns, harmless, splits)
    return _checked(data, source, splits)


def load_pairs(
    source: str | Path,
    *,
    text_column: str | None = None,
    civil_column: str | None = None,
    corpora: Path | None = None,
    splits: Sequence[Split] = SPLITS,
) -> Pairs:
    """Rude texts with their civil rewrites, split as `load_posts` splits."""
    check_splits(splits)
    name = _public_name(source, splits, text_column or civil_column)
    if name in PAIR_CORPORA:
        data = public_pairs(name, PublicCorpora(corpora), splits)
    elif name or _is_prepared(source):
        raise TameezError(
            f"{source} has no rewrites. Give a table of pairs, or one of: {', '.join(PAIR_CORPORA)}."
        )
    else:
        table = read_table(Path(source), text_column, civil_column)
        data = own_pairs(table, text_column, civil_column, splits)
    return _checked(data, source, splits)


def has_pairs(source: str | Path, *, text_column: str | None = None) -> bool:
    """Whether `source` is for `load_pairs` rather than `load_posts`."""
    if name := _public_name(source, (), None):
        return name in PAIR_CORPORA
    return not _is_prepared(source) and holds_pairs(read_table(Path(source), text_column))


def _public_name(source: str | Path, splits: Sequence[Split], column_options: object) -> str | None:
    """A Path is always a file or a folder, and so is "./olid"."""
    if not isinstance(source, str) or source not in (*GOLD, *PAIR_CORPORA):
        if not str(source) or not Path(source).exists():
            names = ", ".join(sorted([*GOLD, *PAIR_CORPORA]))
            raise TameezError(
                f"There is no file or corpus {str(source)!r}. Give a table, or one of: {names}."
            )
        return None
    if "train" in splits and described(TABLES[source][0]).use == "test":
        raise TameezError(f"{source} is for testing only. Train on another: see `tameez corpora list`.")
    if column_options:
        raise TameezError(
            f"{source} is a public corpus, with fixed columns and classes. Leave those options out."
        )
    return source


def _is_prepared(source: str | Path) -> bool:
    return (Path(source) / MANIFEST).is_file()


def _prepared(folder: Path, harmless: str | None, splits: Sequence[Split]) -> Labelled:
    corpus = load_corpus(folder)
    rows = [
        (folder.resolve().name, split, text, corpus.classes[label])
        for split, examples in corpus.splits.items()
        for text, label in zip(examples.texts, examples.labels, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["corpus", "split", "text", "label"])
    classes = Classes("label", table.pop("label").tolist(), table["text"].tolist(), [str(folder)] * len(rows))
    labels = labels_of([classes], harmless, for_training="train" in splits)
    return Labelled(table.join(pd.DataFrame(labels)), tuple(labels))


def _checked(data: Data, source: str | Path, splits: Sequence[Split]) -> Data:
    if "train" in splits:
        data.check_trainable()
    rows = data.table[data.table["split"].isin(splits)].reset_index(drop=True)
    if rows.empty:
        raise TameezError(f"{source} has no usable {' or '.join(splits)} rows. Choose other data.")
    return replace(data, table=rows)
