"""Data as training and evaluation take it, wherever it came from."""

import hashlib
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """`table` has the columns `corpus`, `split` (train, dev or test) and `text`."""

    table: pd.DataFrame

    def split(self, name: str) -> pd.DataFrame:
        return self.table[self.table["split"] == name].reset_index(drop=True)

    def training_rows(self) -> dict[str, int]:
        return {str(corpus): len(rows) for corpus, rows in self.split("train").groupby("corpus")}

    def digest(self) -> str:
        return hashlib.sha256(self.table.to_csv(index=False, lineterminator="\n").encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Labelled(Dataset):
    """Each label is one more column, of 1, 0 or NaN where the corpus does not say."""

    labels: tuple[str, ...]


@dataclass(frozen=True)
class Pairs(Dataset):
    """One more column, `civil`. A text with several rewrites has several rows."""
