"""Model-labelled real posts. `data/labels-*.tsv` holds the corpus, the row and the spans, never the text.

LABELLING.md is the policy. Each file is one round of labelling, or the dev set, or its second labelling.
"""

import re

import pandas as pd

from recipes.labels import LABELS
from recipes.tables import TrainingCorpora, written_table
from tameez.corpora.split_names import Split
from tameez.text.spans import Span

LETTERS = dict(zip("ohstx", LABELS, strict=True))
_MARKED = re.compile(r"\{([ohstx]+):([^{}]*)\}")


def model_labelled(part: str, corpora: TrainingCorpora, split: Split = "train") -> pd.DataFrame:
    """`source`, `row`, `text`, `spans` and each label, for the posts of `data/labels-PART.tsv`."""
    parts = [
        rows.merge(corpora.rows(str(corpus), split)[["row", "text"]], on="row")
        for corpus, rows in written_table(f"labels-{part}.tsv").groupby("corpus")
    ]
    table = pd.concat(parts, ignore_index=True).rename(columns={"corpus": "source"})
    return with_labels(table.assign(spans=table["spans"].map(_parsed)))


def written_cases(file: str) -> pd.DataFrame:
    """Model-written posts, whose spans are marked in the text as `{letters:words}`."""
    table = written_table(file)
    table["text"], table["spans"] = zip(*map(_unmarked, table["text"]), strict=True)
    return with_labels(table)


def with_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """A post has the labels of its spans."""
    found = [{span.label for span in spans} for spans in rows["spans"]]
    return rows.assign(**{label: [float(label in each) for each in found] for label in LABELS})


def _parsed(cell: str) -> list[Span]:
    """Read "o3-9 ht12-40": each span's labels by letter, then its place in code points."""
    found = re.findall(r"([a-z]+)(\d+)-(\d+)", cell)
    return [Span(int(start), int(end), LETTERS[each]) for letters, start, end in found for each in letters]


def _unmarked(marked: str) -> tuple[str, list[Span]]:
    text, *rest = _MARKED.split(marked)
    spans = []
    for letters, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans += [Span(len(text), len(text) + len(inside), LETTERS[each]) for each in letters]
        text += inside + after
    return text, spans
