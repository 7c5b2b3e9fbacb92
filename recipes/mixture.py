"""Several public corpora as one dataset in our four labels: what the bundled classifier learns from."""

from collections.abc import Iterable

import pandas as pd

from recipes.edited import EDITED, edited_posts
from recipes.generators.synthetic_posts import MADE_POSTS
from recipes.labels import LABELS, labelled
from tameez.corpora.datasets import Labelled
from tameez.corpora.splits import PublicCorpora
from tameez.text.romanise import romanise
from tameez.text.scripts import script_of

# Only their posts with a rude word count as offensive, so missing any subtler one would cost nothing.
_NO_GUIDE_TO_THRESHOLDS = ("trac1-en", "trac1-hi", *EDITED)
_IN_BOTH_SCRIPTS_ALREADY = ("written-templates-hi",)


def labelled_mixture(names: Iterable[str], corpora: PublicCorpora) -> Labelled:
    """The train and dev splits of the tables named. A name in MADE_POSTS adds rows made from the others."""
    names = list(names)
    parts = []
    for name in (name for name in names if name not in MADE_POSTS):
        train = labelled(
            name, _edits_judged(name, corpora) if name in EDITED else corpora.rows(name, "train")
        )
        train = train if name in _IN_BOTH_SCRIPTS_ALREADY else in_both_scripts(train)
        parts.append(train[~corpora.is_held_out(train["text"])].assign(corpus=name, split="train"))
        if name not in _NO_GUIDE_TO_THRESHOLDS:
            parts.append(labelled(name, corpora.rows(name, "dev")).assign(corpus=name, split="dev"))
    table = pd.concat(parts, ignore_index=True)
    train = table[table["split"] == "train"]
    made = [MADE_POSTS[name](train).assign(corpus=name) for name in names if name in MADE_POSTS]
    return Labelled(pd.concat([table, *made], ignore_index=True), LABELS)


def _edits_judged(name: str, corpora: PublicCorpora) -> pd.DataFrame:
    """Each edited post, and each rewrite as a post of its own."""
    rows = edited_posts(name, corpora).query("split == 'train'")
    rewrites = pd.DataFrame({"text": rows["civil"].dropna(), "verdict": "rewritten"})
    return pd.concat([rows[["text", "verdict"]], rewrites], ignore_index=True)


def in_both_scripts(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a romanised copy of each Hindi row, so that it teaches Hinglish too."""
    hindi = rows[rows["text"].map(script_of).isin(("devanagari", "mixed"))]
    copies = hindi.assign(**{side: hindi[side].map(romanise) for side in ("text", "civil") if side in rows})
    return pd.concat([rows, copies], ignore_index=True)
