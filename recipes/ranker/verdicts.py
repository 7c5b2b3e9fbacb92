"""Model-labelled verdicts on rewrites of real posts. The files hold the edits, never the posts.

Each row is one candidate for the sentence at `start:end` of a post whose rewrites no bundled model learnt
from. Its `proposer` is a bundled one's name, `released` for a candidate that only the 0.1.0 models gave, or
`model` for a model-written one, as a user's language model would give.

The ranker learns from TRAINING. DEV is of other posts, with the bundled proposers' candidates that are not
flagged and that the bundled ranker gives 0.06 or more. A post that has no such one has a row without edits.
"""

import csv
import re
from pathlib import Path

import pandas as pd

from tameez.corpora.splits import PublicCorpora
from tameez.text.edits import Edit, apply_edits

TRAINING, DEV = "verdicts.tsv", "dev-verdicts.tsv"
SENTENCE = ["corpus", "row", "start"]
RELEASED, SYNTHETIC = "released", "synthetic"


def verdicts(corpora: PublicCorpora, file: str = TRAINING) -> pd.DataFrame:
    """The table, with each row's `post` and its candidate's `wording`."""
    path = Path(__file__).with_name(file)
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    table = pd.concat(
        corpora.rows(corpus, split)[["row", "text"]].assign(corpus=corpus, split=split).merge(table)
        for corpus, split in table[["corpus", "split"]].drop_duplicates().to_numpy()
    ).rename(columns={"text": "post"})
    wordings = [_wording(*row) for row in table[["post", "start", "end", "edits"]].to_numpy()]
    return table.assign(wording=wordings).reset_index(drop=True)


def with_poor_outsiders(table: pd.DataFrame, share: float = 0.08) -> pd.DataFrame:
    """A user's rewriter may be weak, so some of our candidates count as its own.

    It may also obey the post, for which another post's rewrite stands in.
    """
    train = table[table["split"] == "train"]
    ours = train[train["proposer"] != "model"].sample(frac=share / 3, random_state=0)
    parts = [table, ours.assign(proposer=SYNTHETIC, log_likelihood=0)]
    for _, rows in train.groupby("language"):
        sentences = rows.drop_duplicates(SENTENCE).sample(frac=share, random_state=0)
        fit = rows.query("civil == 1 and faithful == 1 and grammatical == 1 and wording != ''")
        wordings = fit["wording"].sample(len(sentences), random_state=1).to_numpy()
        marks = {"civil": 1, "faithful": 0, "grammatical": 1}
        parts.append(sentences.assign(wording=wordings, proposer=SYNTHETIC, log_likelihood=0, **marks))
    return pd.concat(parts, ignore_index=True)


def _wording(post: str, start: int, end: int, cell: str) -> str:
    """`cell` reads "3-9=new words|20-26=". A deletion may take the space beside its sentence."""
    edits = [
        Edit(int(first), int(last), new) for first, last, new in re.findall(r"(\d+)-(\d+)=([^|]*)", cell)
    ]
    if not edits:
        return post[start:end]
    output = apply_edits(post, edits)
    return output[min(start, edits[0].start) : len(output) - len(post) + max(end, edits[-1].end)].strip()
