"""From the verdicts to a ranker's folder, with its threshold and its figures on dev."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import safetensors.numpy
from sklearn.metrics import roc_auc_score

from recipes.ranker.examples import examples
from recipes.ranker.network import train
from recipes.ranker.verdicts import SENTENCE, verdicts, with_off_topic
from recipes.tables import TrainingCorpora
from tameez.runtime.folder import CONFIG, WEIGHTS
from tameez.runtime.ranker import MARKS, Ranker, RankerConfig

PRECISION = {"english": 0.8, "hindi": 0.7}  # wanted on dev; `hindi` is Hinglish and Devanagari
THRESHOLDS = np.arange(0.2, 0.91, 0.02).round(2)


def fit(
    classifier: Path | None, normalizer: Path | None, into: Path, corpora: TrainingCorpora | None = None
) -> dict[str, Any]:
    """Write a ranker for these two models, or the bundled ones for None, and return its figures on dev."""
    table = with_off_topic(verdicts(corpora or TrainingCorpora()))
    return fit_examples(examples(table, classifier, normalizer), into)


def fit_examples(table: pd.DataFrame, into: Path) -> dict[str, Any]:
    """The threshold and the figures come from a network that never saw dev. The one kept sees all."""
    names = list(table["features"].iloc[0].dense)
    _save(into, train(table[table["split"] == "train"], names), RankerConfig(features=names, threshold=0))
    dev = table.query("split == 'dev' and proposer == 'bundled'")
    dev = dev.assign(probability=probabilities(Ranker(into), dev), fit=dev[list(MARKS)].min(axis=1))
    curve = _curve(_posts(dev))
    threshold = _threshold(curve)
    figures = {
        "verdicts": table.query("proposer != 'synthetic'").groupby("split").size().to_dict(),
        "dev_auc": {
            language: round(float(roc_auc_score(rows["fit"], rows["probability"])), 3)
            for language, rows in [("all", dev), *dev.groupby("language")]
        },
        "dev_at_threshold": curve[curve["threshold"] == threshold].to_dict("records"),
    }
    _save(into, train(table, names), RankerConfig(features=names, threshold=threshold, made_from=figures))
    curve.to_csv(into / "dev.csv", index=False)
    return figures


def probabilities(ranker: Ranker, table: pd.DataFrame) -> list[float]:
    pairs = zip(table["features"], table["residue"], strict=True)
    return [float(ranker.marks(features, residue).prod()) for features, residue in pairs]


def _posts(dev: pd.DataFrame) -> pd.DataFrame:
    """What the pipeline would make of each post that reaches the rewriter, from the candidates judged."""
    usable = dev[dev["is_verified"] & (dev["says_more"] | ~dev["is_dropped"])]
    best = usable.sort_values("probability").drop_duplicates(SENTENCE, keep="last")
    posts = []
    for (corpus, row), rows in dev[dev["reaches_rewriter"]].groupby(["corpus", "row"]):
        found = rows["found"].iloc[0]
        chosen = best[(best["corpus"] == corpus) & (best["row"] == row) & best["start"].isin(found)]
        posts.append(
            {
                "language": "english" if rows["language"].iloc[0] == "english" else "hindi",
                "probability": chosen["probability"].prod() if len(chosen) == len(found) else 0,
                "fit": chosen["fit"].all() and set(rows["start"]) <= found,  # a missed sentence stays abusive
            }
        )
    return pd.DataFrame(posts)


def _curve(posts: pd.DataFrame) -> pd.DataFrame:
    points = [
        {"language": language, "threshold": float(threshold), "posts": len(rows), "rewritten": len(kept)}
        | {"precision": kept["fit"].mean(), "yield": kept["fit"].sum() / len(rows)}
        for language, rows in posts.groupby("language")
        for threshold in THRESHOLDS
        if len(kept := rows[rows["probability"] >= threshold])
    ]
    return pd.DataFrame(points).round(3)


def _threshold(curve: pd.DataFrame) -> float:
    """The lowest that gives each language its precision, or else the one that comes nearest."""
    shortfall = (curve["language"].map(PRECISION) - curve["precision"]).clip(lower=0)
    by_threshold = shortfall.groupby(curve["threshold"]).agg(["max", "size"])
    return float(
        by_threshold[by_threshold["size"] == len(PRECISION)].sort_values("max", kind="stable").index[0]
    )


def _save(folder: Path, weights: dict[str, np.ndarray], config: RankerConfig) -> None:
    content = safetensors.numpy.save(weights)
    config.checksums = {WEIGHTS: hashlib.sha256(content).hexdigest()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(content)
    (folder / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
