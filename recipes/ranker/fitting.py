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
from recipes.ranker.verdicts import DEV, SENTENCE, verdicts, with_poor_outsiders
from recipes.tables import TrainingCorpora
from tameez.pipeline.cascade import SURE
from tameez.pipeline.sentence import SEQ2SEQ
from tameez.runtime.folder import WEIGHTS, write_config
from tameez.runtime.ranker import MARKS, Ranker, RankerConfig

# Wanted on dev. `hindi` is Hinglish and Devanagari.
PRECISION, YIELD = {"english": 0.8, "hindi": 0.7}, {"english": 0.6, "hindi": 0.45}
LENIENCY = 0.04  # verdicts on sentences give this much more precision than a reading of the whole posts
THRESHOLDS = np.arange(0.2, 0.91, 0.02).round(2)


def fit(classifier: Path | None, normalizer: Path | None, into: Path, corpora: TrainingCorpora) -> None:
    """Write a ranker for these two models, or the bundled ones for None."""
    table = examples(with_poor_outsiders(verdicts(corpora)), classifier, normalizer)
    names = list(table["features"].iloc[0].dense)
    content = safetensors.numpy.save(train(table, names))
    into.mkdir(parents=True, exist_ok=True)
    (into / WEIGHTS).write_bytes(content)
    checksums = {WEIGHTS: hashlib.sha256(content).hexdigest()}
    write_config(into, RankerConfig(features=names, threshold=0, checksums=checksums))
    choose_threshold(classifier, normalizer, into, corpora)


def choose_threshold(
    classifier: Path | None, normalizer: Path | None, folder: Path, corpora: TrainingCorpora
) -> None:
    """On posts that the ranker in `folder` never saw. Its figures there go into its config and dev.csv."""
    ranker, dev = Ranker(folder), examples(verdicts(corpora, DEV), classifier, normalizer)
    dev = dev.assign(probability=probabilities(ranker, dev), fit=dev[list(MARKS)].min(axis=1))
    curve, verified = _curve(_posts(dev)), dev[dev["is_verified"]]
    threshold = _threshold(curve)
    figures = {
        "dev_auc": {
            part: round(float(roc_auc_score(rows["fit"], rows["probability"])), 3)
            for part, rows in [
                ("all", verified),
                *verified.groupby("language"),
                *verified.groupby("proposer"),
            ]
        },
        "dev_at_threshold": curve[curve["threshold"] == threshold].to_dict("records"),
    }
    write_config(
        folder, msgspec.structs.replace(ranker.folder.config, threshold=threshold, made_from=figures)
    )
    curve.to_csv(folder / "dev.csv", index=False)


def probabilities(ranker: Ranker, table: pd.DataFrame) -> list[float]:
    pairs = zip(table["features"], table["residue"], strict=True)
    return [float(ranker.marks(features, residue).prod()) for features, residue in pairs]


def _posts(dev: pd.DataFrame) -> pd.DataFrame:
    """The best rewrite of each post that reaches the rewriter, without and then with the second stage."""
    posts = []
    for _, rows in dev[dev["reaches_rewriter"]].groupby("post"):
        found, is_english = rows["found"].iloc[0], rows["language"].iloc[0] == "english"
        usable = rows[rows["is_verified"] & (rows["says_more"] | ~rows["is_dropped"])]
        usable = usable[usable["start"].isin(found) & ~usable["is_suspect"]]
        post: dict[str, Any] = {"language": "english" if is_english else "hindi"}
        for stage, given in (("first", usable[usable["proposer"] != SEQ2SEQ]), ("both", usable)):
            best = given.sort_values("probability").drop_duplicates(SENTENCE, keep="last")
            post[stage] = best["probability"].prod() if len(best) == len(found) else 0
            # A missed sentence stays abusive.
            post[f"{stage}_is_fit"] = best["fit"].all() and set(rows["start"]) <= found
        posts.append(post)
    return pd.DataFrame(posts)


def _curve(posts: pd.DataFrame) -> pd.DataFrame:
    points = []
    for language, rows in posts.groupby("language"):
        for threshold in THRESHOLDS:
            is_fit = rows["first_is_fit"].where(rows["first"] >= max(threshold, SURE), rows["both_is_fit"])
            if len(kept := is_fit[rows["both"] >= threshold]):
                counts = {"posts": len(rows), "rewritten": len(kept)}
                shares = {"precision": kept.mean(), "yield": kept.sum() / len(rows)}
                points.append({"language": language, "threshold": float(threshold)} | counts | shares)
    return pd.DataFrame(points).round(3)


def _threshold(curve: pd.DataFrame) -> float:
    """The one that comes nearest to what is wanted. A bad rewrite costs twice as much as a withheld one."""
    shortfall = 2 * (curve["language"].map(PRECISION) + LENIENCY - curve["precision"]).clip(lower=0)
    shortfall += (curve["language"].map(YIELD) - curve["yield"]).clip(lower=0)
    totals = shortfall.groupby(curve["threshold"]).sum(min_count=len(PRECISION))
    return float(totals.sort_values(kind="stable").index[0])
