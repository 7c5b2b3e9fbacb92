"""A fine-tuned model beside its starting model, on the held-out rows of its data."""

from pathlib import Path

import numpy as np
import pandas as pd

from tameez.benchmark.rewriters import posts_to_rewrite, raw_rewriter, rewritten
from tameez.corpora.datasets import Dataset, Labelled, Pairs
from tameez.metrics.comparison import Comparison, compare_flags, compare_means
from tameez.metrics.overlap import sentence_chrf
from tameez.pipeline.detoxifier import Detoxifier
from tameez.runtime.normalizer import Normalizer

_MOST_ROWS = 1000


def held_out_split(data: Dataset) -> str:
    """Dev serves only where there is no test split, since it chose the epoch and the thresholds."""
    return "dev" if data.split("test").empty else "test"


def compare_classifiers(old: Path, new: Path, posts: Labelled) -> list[Comparison]:
    """A label that the old model lacks is compared with its "any flag"."""
    rows = posts.split(held_out_split(posts)).sample(frac=1, random_state=0).head(_MOST_ROWS)
    before, after = (_flags(folder, rows["text"]) for folder in (old, new))
    comparisons = []
    for label in posts.labels:
        if (known := rows[label].notna().to_numpy()).any():
            flagged = before.get(label, before.any(axis=1)), after[label]
            gold = rows[label].to_numpy()[known] == 1
            comparisons.append(compare_flags(label, gold, *(each.to_numpy()[known] for each in flagged)))
    return comparisons


def compare_normalizers(old: Path, new: Path, pairs: Pairs) -> Comparison:
    """By the chrF of their raw outputs."""
    cases = posts_to_rewrite(pairs, held_out_split(pairs))[:_MOST_ROWS]

    def chrf(folder: Path) -> np.ndarray:
        rewrites = rewritten(cases, raw_rewriter(Normalizer(folder)), raw=True)
        return 100 * np.array([sentence_chrf(each.output or "", each.references) for each in rewrites])

    return compare_means("rewrites", chrf(old), chrf(new))


def _flags(folder: Path, texts: pd.Series) -> pd.DataFrame:
    detoxifier = Detoxifier(folder)
    results = detoxifier.classify_many(texts)
    flags = [[label in result.flags for label in detoxifier.labels] for result in results]
    return pd.DataFrame(flags, columns=detoxifier.labels)
