"""Model-written edits of real training posts. The repository holds only the corpus, the row and the edit."""

import zlib
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from recipes.tables import written_table
from tameez.corpora.splits import DEV_PERCENT, PublicCorpora
from tameez.text.edits import Edit, apply_edits, edited_part
from tameez.text.sentences import sentences
from tameez.text.view import view

# A post's rows in a later file replace those in an earlier one. The second round rephrases more.
# The third is of other posts: those that the bundled classifier sends to the rewriters.
EDITED = {
    "written-edits-en": ["edits-en.tsv"],
    "written-edits-hi": ["edits-hi.tsv"],
    "written-edits-en-2": ["edits-en.tsv", "edits-en-2.tsv"],
    "written-edits-hi-2": ["edits-hi.tsv", "edits-hi-2.tsv"],
    "written-edits-en-3": ["edits-en-3.tsv"],
    "written-edits-hi-3": ["edits-hi-3.tsv"],
}


def edited_posts(name: str, corpora: PublicCorpora) -> pd.DataFrame:
    """`text`, `split`, a `verdict`, and `edits` and `civil` where the verdict is "rewrite".

    Other verdicts: threat, hate, sexual, abuse (and nothing else) and civil. A post has a row for each of
    its rewrites. All are training posts of their corpora, and the dev split is carved from those.
    """
    written = pd.concat(written_table(file).assign(round=at) for at, file in enumerate(EDITED[name]))
    written = written[written["round"] == written.groupby(["corpus", "row"])["round"].transform("max")]
    written = written.assign(variant=written.groupby(["corpus", "row"]).cumcount())
    parts = []
    for corpus, rows in written.groupby("corpus"):
        parts.append(rows.merge(corpora.rows(str(corpus), "train")[["row", "text", "fingerprint"]], on="row"))
    table = pd.concat(parts, ignore_index=True).drop_duplicates(["fingerprint", "variant"])
    table["edits"] = table["edits"].map(_parsed)
    table["civil"] = [
        apply_edits(text, edits) if edits else None for text, edits in table[["text", "edits"]].to_numpy()
    ]
    is_dev = table["fingerprint"].map(lambda text: zlib.crc32(text[::-1].encode()) % 100 < DEV_PERCENT)
    is_dev &= table["corpus"] != "paradetox"  # its sources are trained on with their own rewrites too
    return table[["text", "verdict", "edits", "civil"]].assign(
        split=is_dev.map({True: "dev", False: "train"})
    )


def edited_sentences(name: str, corpora: PublicCorpora) -> pd.DataFrame:
    """`text`, `civil` and `split` for each sentence that changed: a normalizer is given one at a time."""
    posts = edited_posts(name, corpora).dropna(subset="civil")
    rows = [
        (*pair, split)
        for text, edits, split in posts[["text", "edits", "split"]].to_numpy()
        for pair in _changed_sentences(text, edits)
    ]
    return pd.DataFrame(rows, columns=["text", "civil", "split"])


def _changed_sentences(text: str, edits: list[Edit]) -> Iterator[tuple[str, str]]:
    starts = [sentence[0].start for sentence in sentences(text, view(text))[1:]]
    cuts = [0, *(at for at in starts if not any(edit.start < at < edit.end for edit in edits)), len(text)]
    for start, end in pairwise(cuts):
        inside = [edit for edit in edits if start <= edit.start < end]
        civil = edited_part(text, start, end, inside)
        if inside and any(map(str.isalpha, civil)):
            yield text[start:end].strip(), civil.strip()


def _parsed(cell: str) -> list[Edit]:
    """Read "3-9=new words|20-26=", with positions in code points."""
    edits = []
    for edit in filter(None, cell.split("|")):
        span, replacement = edit.split("=", 1)
        start, end = map(int, span.split("-"))
        edits.append(Edit(start, end, replacement))
    return edits
