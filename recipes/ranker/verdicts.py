"""Model-labelled verdicts on rewrites of real posts. `verdicts.tsv` holds the edits, never the posts.

Each row is one candidate for the sentence at `start:end` of a post. Its `proposer` is `bundled` (the
normalizer, deleting or dropping) or `model` (model-written, as a language model would rephrase it). The
sentences were chosen by model-labelled spans, so no row depends on a classifier, and come from posts whose
rewrites the normalizer was not trained on.
"""

import csv
import re
from pathlib import Path

import pandas as pd

from tameez.corpora.splits import PublicCorpora
from tameez.text.edits import Edit, apply_edits

SENTENCE = ["corpus", "row", "start"]


def verdicts(corpora: PublicCorpora) -> pd.DataFrame:
    """The table, with each row's `post` and its candidate's `wording`."""
    path = Path(__file__).with_name("verdicts.tsv")
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    table = pd.concat(
        corpora.rows(corpus, split)[["row", "text"]].assign(corpus=corpus, split=split).merge(table)
        for corpus, split in table[["corpus", "split"]].drop_duplicates().to_numpy()
    ).rename(columns={"text": "post"})
    wordings = [_wording(*row) for row in table[["post", "start", "end", "edits"]].to_numpy()]
    return table.assign(wording=wordings).reset_index(drop=True)


def with_off_topic(table: pd.DataFrame, share: float = 0.15) -> pd.DataFrame:
    """Synthetic negatives: another post's fit rewrite, as from a language model that obeyed the post."""
    train = table[table["split"] == "train"]
    parts = [table]
    for _, rows in train.groupby("language"):
        sentences = rows.drop_duplicates(SENTENCE).sample(frac=share, random_state=0)
        fit = rows.query("civil == 1 and faithful == 1 and grammatical == 1 and wording != ''")
        wordings = fit["wording"].sample(len(sentences), random_state=1).to_numpy()
        parts.append(
            sentences.assign(wording=wordings, proposer="synthetic", civil=1, faithful=0, grammatical=1)
        )
    return pd.concat(parts, ignore_index=True)


def _wording(post: str, start: int, end: int, cell: str) -> str:
    """`cell` reads "3-9=new words|20-26=". A deletion may take the space beside its sentence."""
    edits = [
        Edit(int(first), int(last), new) for first, last, new in re.findall(r"(\d+)-(\d+)=([^|]*)", cell)
    ]
    output = apply_edits(post, edits)
    return output[min(start, edits[0].start) : len(output) - len(post) + max(end, edits[-1].end)].strip()
