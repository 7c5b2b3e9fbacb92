"""Fixed train, dev and test splits of the public corpora, with no text on both sides of a line."""

import zlib
from functools import cached_property
from pathlib import Path

import pandas as pd

from tameez.corpora.sources import fetch, source
from tameez.corpora.split_names import SPLITS, Split
from tameez.corpora.tables import CORE_TABLES, TABLES
from tameez.errors import TameezError
from tameez.text.fingerprint import fingerprint

DEV_PERCENT = 8


class PublicCorpora:
    """The public tables, from `folder`, TAMEEZ_CORPORA or the download cache."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._tables: dict[str, pd.DataFrame] = {}

    def rows(self, name: str, split: Split) -> pd.DataFrame:
        """One split, less the texts of any later one, in this table or a shared one."""
        table = self._table(name)
        rows = table[table["split"] == split]
        for later in SPLITS[SPLITS.index(split) + 1 :]:
            rows = rows[~_among(rows["fingerprint"], self._held_out[later] | _fingerprints(table, later))]
        return rows.reset_index(drop=True)

    def is_held_out(self, texts: pd.Series) -> pd.Series:
        return _among(texts.map(fingerprint), self._held_out["test"] | self._held_out["dev"])

    def shared_tables(self) -> list[str]:
        """Those whose dev and test texts are held out of all the others."""
        return list(CORE_TABLES)

    def read(self, name: str) -> pd.DataFrame:
        """A whole table, with `row`, `fingerprint` and `split`."""
        if name not in TABLES:
            names = ", ".join(TABLES)
            raise TameezError(f"There is no corpus called {name!r}. Choose from: {names}.")
        corpus, read = TABLES[name]
        table = with_keys(read(fetch(corpus, self._folder)), usual_split=source(corpus).use)
        if not (table["split"] == "dev").any():
            # By hash, so that a text is on the same side in every corpus and on every machine.
            drawn = table["fingerprint"].map(lambda text: zlib.crc32(text.encode()) % 100 < DEV_PERCENT)
            table.loc[drawn & (table["split"] == "train"), "split"] = "dev"
        return table

    @cached_property
    def _held_out(self) -> dict[str, set[str]]:
        tables = list(map(self._table, self.shared_tables()))
        return {
            split: set().union(*(_fingerprints(table, split) for table in tables))
            for split in ("dev", "test")
        }

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = self.read(name)
        return self._tables[name]


def _among(texts: pd.Series, known: set[str]) -> pd.Series:
    """`isin` on Arrow strings converts every member of the set, which takes seconds."""
    return pd.Series([text in known for text in texts.tolist()], texts.index, dtype=bool)


def _fingerprints(table: pd.DataFrame, split: str) -> set[str]:
    rows = table[table["split"] == split]
    return {*rows["fingerprint"], *map(fingerprint, rows.get("civil", ()))}


def with_keys(table: pd.DataFrame, usual_split: Split) -> pd.DataFrame:
    table = table.dropna(subset="text").reset_index(drop=True).astype({"text": str})
    table["row"] = table.index
    table["fingerprint"] = table["text"].map(fingerprint)
    return table if "split" in table else table.assign(split=usual_split)
