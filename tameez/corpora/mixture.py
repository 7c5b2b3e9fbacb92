"""Several public corpora as one dataset in our four labels: what the bundled classifier learns from."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tameez.corpora.datasets import Labelled
from tameez.corpora.labels import LABELS, labelled
from tameez.corpora.splits import PublicCorpora
from tameez.text.romanise import romanise
from tameez.text.scripts import script_of

JOINED = "joined-posts"
_JOINED_ROWS = 12_000
# Only their posts with a rude word count as offensive, so missing any subtler one would cost nothing.
_NO_GUIDE_TO_THRESHOLDS = ("trac1-en", "trac1-hi")


def labelled_mixture(names: Iterable[str], corpora: PublicCorpora) -> Labelled:
    """The train and dev splits of the tables named. Naming JOINED adds rows made from the others."""
    names = list(names)
    parts = []
    for name in (name for name in names if name != JOINED):
        train = in_both_scripts(labelled(name, corpora.rows(name, "train")))
        parts.append(train[~corpora.is_held_out(train["text"])].assign(corpus=name, split="train"))
        if name not in _NO_GUIDE_TO_THRESHOLDS:
            parts.append(labelled(name, corpora.rows(name, "dev")).assign(corpus=name, split="dev"))
    table = pd.concat(parts, ignore_index=True)
    if JOINED in names:
        table = pd.concat([table, _joined_posts(table[table["split"] == "train"])], ignore_index=True)
    return Labelled(table, LABELS)


def in_both_scripts(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a romanised copy of each Hindi row, so that it teaches Hinglish too."""
    hindi = rows[rows["text"].map(script_of).isin(("devanagari", "mixed"))]
    copies = hindi.assign(**{side: hindi[side].map(romanise) for side in ("text", "civil") if side in rows})
    return pd.concat([rows, copies], ignore_index=True)


def _joined_posts(rows: pd.DataFrame) -> pd.DataFrame:
    """Short posts set among harmless ones, labels kept: abuse is no milder for having company."""
    random = np.random.default_rng(0)
    known = rows.dropna(subset=list(LABELS))
    short = known[known["text"].str.len() < 100]
    is_harmless = short[list(LABELS)].sum(axis=1) == 0
    sides = [
        side.sample(_JOINED_ROWS // 2, replace=True, random_state=random)
        for side in (short[is_harmless], short[~is_harmless])
    ]
    company = short.loc[is_harmless, "text"].tolist()

    def among_harmless(text: str) -> str:
        posts = [text, *(company[at] for at in random.integers(len(company), size=random.integers(1, 6)))]
        return " ".join(posts[at] for at in random.permutation(len(posts)))

    chosen = pd.concat(sides)
    return chosen.assign(text=chosen["text"].map(among_harmless), corpus=JOINED)
