"""Many corpora as one dataset in our five labels: what the bundled classifier learns from."""

from collections.abc import Iterable, Mapping

import pandas as pd

from recipes.edited import EDITED, edited_posts
from recipes.generators.augmentation import in_latin_letters
from recipes.generators.synthetic_posts import SYNTHETIC_POSTS
from recipes.labels import LABELS, labelled
from recipes.model_labels import model_labelled, written_cases
from recipes.tables import TrainingCorpora
from tameez.corpora.datasets import AnnotatedPosts
from tameez.text.spans import Span

ROUND = "labelled-"  # starts the name of a round of labelling
CASES = {"written-cases": "cases.tsv", "written-cases-2": "cases-2.tsv", "written-topics": "topics.tsv"}
_DEV_ROWS = 400  # of each publisher's; the model-labelled dev set is used whole
_WITH_DEV = "uli-en uli-hi olid edos hatexplain dynahate bullyexplain macd-hi everyday-tweets phinc".split()
_IN_BOTH_SCRIPTS_ALREADY = ("written-templates-hi", "written-statements-hi")
# Where a publisher asked what our policy asks, a model-labelled post's target is the mean of both answers.
_SECOND_OPINIONS = {
    "uli-en": ["offensive", "sexist"],
    "uli-hi": ["offensive", "sexist"],
    "edos": ["sexist"],
    "hatexplain": ["hate"],
    "dynahate": ["hate"],
    **{name: ["offensive"] for name in ("olid", "bullyexplain", "macd-hi")},
}


def labelled_mixture(
    names: Iterable[str], corpora: TrainingCorpora, most_rows: Mapping[str, int] | None = None
) -> AnnotatedPosts:
    """The train and dev splits of the tables named. Those in SYNTHETIC_POSTS are made from the others.

    A table in `most_rows` gives a sample of that size.
    """
    most_rows = most_rows or {}
    names = list(names)
    rounds = {name: _round(name, corpora) for name in names if name.startswith(ROUND)}
    relabelled = {text for rows in rounds.values() for text in rows["text"]}
    parts = [rows.assign(corpus=name) for name, rows in rounds.items()]
    for name in (name for name in names if name not in {*rounds, *SYNTHETIC_POSTS}):
        rows = _table(name, corpora, most_rows.get(name))
        rows = rows[~rows["text"].isin(relabelled)]
        copies = [] if name in _IN_BOTH_SCRIPTS_ALREADY else [in_latin_letters(rows)]
        parts.append(pd.concat([rows, *copies]).assign(corpus=name))
    real = pd.concat(parts, ignore_index=True)
    synthetic = [
        _sample(SYNTHETIC_POSTS[name](real), most_rows.get(name)).assign(corpus=name)
        for name in names
        if name in SYNTHETIC_POSTS
    ]
    train = pd.concat([real, *synthetic], ignore_index=True).assign(split="train")
    dev = [
        labelled(name, corpora.rows(name, "dev").sample(frac=1, random_state=0).head(_DEV_ROWS)).assign(
            corpus=name
        )
        for name in names
        if name in _WITH_DEV
    ]
    if rounds:
        dev.append(model_labelled("dev", corpora, "dev").assign(corpus=f"{ROUND}dev"))
    table = pd.concat(
        [train[~corpora.is_held_out(train["text"])], *(rows.assign(split="dev") for rows in dev)]
    )
    return AnnotatedPosts(table[["corpus", "split", "text", *LABELS, "spans"]].reset_index(drop=True), LABELS)


def _table(name: str, corpora: TrainingCorpora, most_rows: int | None) -> pd.DataFrame:
    if name in CASES:
        return written_cases(CASES[name])
    rows = _edits_and_rewrites(name, corpora) if name in EDITED else corpora.rows(name, "train")
    return labelled(name, _sample(rows, most_rows))


def _sample(rows: pd.DataFrame, most: int | None) -> pd.DataFrame:
    return rows if most is None or len(rows) <= most else rows.sample(most, random_state=0)


def _round(name: str, corpora: TrainingCorpora) -> pd.DataFrame:
    rows = model_labelled(name.removeprefix(ROUND), corpora)
    for source, labels in _SECOND_OPINIONS.items():
        ours = rows[rows["source"] == source]
        published = corpora.rows(source, "train").merge(ours[["row"]])
        if len(published):
            theirs = labelled(source, published).drop_duplicates("text").set_index("text")
            second = theirs.reindex(ours["text"])[labels].set_axis(ours.index).fillna(ours[labels])
            rows.loc[ours.index, labels] = (ours[labels] + second) / 2
    return rows


def _edits_and_rewrites(name: str, corpora: TrainingCorpora) -> pd.DataFrame:
    """Each edited post, with what was edited as its spans, and each rewrite as a post of its own."""
    rows = edited_posts(name, corpora).query("split == 'train'")
    spans = rows["edits"].map(
        lambda edits: [Span(each.start, each.end, "offensive") for each in edits] or None
    )
    rewrites = pd.DataFrame({"text": rows["civil"].dropna(), "verdict": "rewritten", "spans": None})
    return pd.concat([rows[["text", "verdict"]].assign(spans=spans), rewrites], ignore_index=True)
