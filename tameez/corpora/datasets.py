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
        return hashlib.sha256(
            self.table.to_csv(index=False, lineterminator="\n").encode(errors="replace")
        ).hexdigest()


@dataclass(frozen=True)
class Labelled(Dataset):
    """Each label is one more column, of 1, 0 or NaN where the corpus does not say."""

    labels: tuple[str, ...]

    def merged(self) -> "Labelled":
        """One label in place of all: the paper's "Hate", which is any kind of abuse."""
        abusive = self.table[list(self.labels)].max(axis=1)
        return Labelled(self.table[["corpus", "split", "text"]].assign(abusive=abusive), ("abusive",))


@dataclass(frozen=True)
class Pairs(Dataset):
    """One more column, `civil`. A text with several rewrites has several rows."""

    def as_posts(self) -> Labelled:
        """Both sides as labelled posts, to train a classifier or a judge on."""
        rude = self.table.assign(offensive=1.0)
        civil = self.table[self.table["text"] != self.table["civil"]].assign(
            text=lambda rows: rows["civil"], offensive=0.0
        )
        both = pd.concat([rude, civil]).drop_duplicates("text").drop(columns="civil")
        return Labelled(both.reset_index(drop=True), ("offensive",))
