"""Fixed train, dev and test splits of the public corpora, with no text on both sides of a line."""

import zlib
from functools import cached_property
from pathlib import Path

import pandas as pd

from tameez.corpora.sources import fetch, source
from tameez.corpora.split_names import Split
from tameez.corpora.tables import TABLES
from tameez.corpora.written_tables import WRITTEN_TABLES
from tameez.errors import TameezError
from tameez.text.fingerprint import fingerprint

DEV_PERCENT = 8


class PublicCorpora:
    """The public tables, from `folder`, TAMEEZ_CORPORA or the download cache, and the model-written ones."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._tables: dict[str, pd.DataFrame] = {}

    def rows(self, name: str, split: Split) -> pd.DataFrame:
        """One split. Dev rows occur in no corpus's test split, and training rows in no dev split either."""
        table = self._table(name)
        rows = table[table["split"] == split]
        if split != "test":
            rows = rows[~rows["fingerprint"].isin(self._held_out["test"])]
        if split == "train":
            rows = rows[~rows["fingerprint"].isin(self._held_out["dev"])]
        return rows.reset_index(drop=True)

    def is_held_out(self, texts: pd.Series) -> pd.Series:
        return texts.map(fingerprint).isin(self._held_out["test"] | self._held_out["dev"])

    @cached_property
    def _held_out(self) -> dict[str, set[str]]:
        held_out: dict[str, set[str]] = {"dev": set(), "test": set()}
        for table in map(self._table, [*TABLES, *WRITTEN_TABLES]):
            for split, fingerprints in held_out.items():
                rows = table[table["split"] == split]
                fingerprints.update(rows["fingerprint"], map(fingerprint, rows.get("civil", ())))
        return held_out

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = _written(name) if name in WRITTEN_TABLES else self._published(name)
        return self._tables[name]

    def _published(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            names = ", ".join([*TABLES, *WRITTEN_TABLES])
            raise TameezError(f"There is no corpus called {name!r}. Choose from: {names}.")
        corpus, read = TABLES[name]
        table = _with_keys(read(fetch(corpus, self._folder)), usual_split=source(corpus).use)
        if not (table["split"] == "dev").any():
            # By hash, so that a text is on the same side in every corpus and on every machine.
            drawn = table["fingerprint"].map(lambda text: zlib.crc32(text.encode()) % 100 < DEV_PERCENT)
            table.loc[drawn & (table["split"] == "train"), "split"] = "dev"
        return table


def _written(name: str) -> pd.DataFrame:
    """Model-written rows come in look-alike sets, so no dev split is carved from them: it would flatter."""
    return _with_keys(WRITTEN_TABLES[name](), usual_split="train")


def _with_keys(table: pd.DataFrame, usual_split: Split) -> pd.DataFrame:
    table = table.dropna(subset="text").reset_index(drop=True).astype({"text": str})
    table["row"] = table.index
    table["fingerprint"] = table["text"].map(fingerprint)
    return table if "split" in table else table.assign(split=usual_split)
