"""Data as training and evaluation take it, wherever it came from."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from tameez.errors import TameezError

FEWEST_TRAINING_ROWS = 16
FEWEST_OF_A_CLASS = 3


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

    def check_trainable(self) -> None:
        rows = len(self.split("train"))
        if rows < FEWEST_TRAINING_ROWS:
            raise TameezError(
                f"Too few rows to train on: the train split has {rows}, and needs at least "
                f"{FEWEST_TRAINING_ROWS}. Add rows; a few hundred make a useful model."
            )
        if self.split("dev").empty:
            raise TameezError("There are no dev rows to choose the best epoch by. Put some in the dev split.")


@dataclass(frozen=True)
class Labelled(Dataset):
    """Each label is one more column, of 1, 0 or NaN where the corpus does not say."""

    labels: tuple[str, ...]

    def check_trainable(self) -> None:
        super().check_trainable()
        if not self.labels:
            raise TameezError("The posts have no labels. Name the columns that hold them.")
        rows = self.split("train")
        for label in self.labels:
            if label not in rows or not self.table[label].dropna().pipe(self._are_targets).all():
                raise TameezError(f"The label {label!r} must be a column of 1, 0 and NaN. Use load_posts.")
            present, absent = (int((rows[label] == value).sum()) for value in (1, 0))
            if min(present, absent) < FEWEST_OF_A_CLASS:
                cause = "Too few rows of one class" if present and absent else "Only one class"
                remedy = ", or choose the other labels with --label-column" if len(self.labels) > 1 else ""
                raise TameezError(
                    f"{cause} to train on: {present:,} training rows are {label!r}, and {absent:,} are not. "
                    f"Give at least {FEWEST_OF_A_CLASS} of each{remedy}."
                )

    def _are_targets(self, column: pd.Series) -> pd.Series:
        return column.isin((0, 1))

    def merged(self) -> "Labelled":
        """One label in place of all: the paper's "Hate", which is any kind of abuse."""
        abusive = self.table[list(self.labels)].max(axis=1)
        return Labelled(self.table[["corpus", "split", "text"]].assign(abusive=abusive), ("abusive",))


@dataclass(frozen=True)
class AnnotatedPosts(Labelled):
    """Labelled posts with more to teach. Targets may be soft, from 0 to 1.

    The column `spans` holds each post's list of `Span`, or None where they are unknown. Each of `attributes`
    is a column of targets too, for an output that raises no flag.
    """

    attributes: tuple[str, ...] = ()

    def _are_targets(self, column: pd.Series) -> pd.Series:
        return column.between(0, 1)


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
