"""Model-written edits of real training posts. The package holds only the corpus, the row and the edit."""

import zlib

import pandas as pd

from tameez.corpora.splits import DEV_PERCENT, PublicCorpora
from tameez.corpora.tables import WRITTEN_FOLDER, written_table
from tameez.text.edits import Edit, apply_edits

EDITED = "written-edits"


def edited_posts(corpora: PublicCorpora) -> pd.DataFrame:
    """`text`, `split`, a `verdict`, and `civil` where the verdict is "rewrite".

    Other verdicts: threat, hate, sexual, abuse (and nothing else) and civil. All are training posts of
    their corpora, and the dev split is carved from those.
    """
    parts = []
    for corpus, rows in written_table("edits.tsv", WRITTEN_FOLDER).groupby("corpus"):
        parts.append(rows.merge(corpora.rows(str(corpus), "train")[["row", "text", "fingerprint"]], on="row"))
    table = pd.concat(parts, ignore_index=True)
    table["civil"] = [
        apply_edits(text, _parsed(edits)) if edits else None
        for text, edits in table[["text", "edits"]].to_numpy()
    ]
    is_dev = table["fingerprint"].map(lambda text: zlib.crc32(text[::-1].encode()) % 100 < DEV_PERCENT)
    return table[["text", "verdict", "civil"]].assign(split=is_dev.map({True: "dev", False: "train"}))


def _parsed(cell: str) -> list[Edit]:
    """Read "3-9=new words|20-26=", with positions in code points."""
    edits = []
    for edit in cell.split("|"):
        span, replacement = edit.split("=", 1)
        start, end = map(int, span.split("-"))
        edits.append(Edit(start, end, replacement))
    return edits
