"""Measuring one model on one dataset."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from tameez.benchmark.judges import JudgeChoice, Judges, mostly_hindi
from tameez.benchmark.outputs import given_outputs
from tameez.benchmark.rewriters import posts_to_rewrite, raw_rewriter, rewritten
from tameez.corpora.datasets import Labelled, Pairs
from tameez.corpora.public import judge_posts
from tameez.corpora.splits import PublicCorpora
from tameez.errors import TameezError
from tameez.metrics.classification import classification_figures
from tameez.metrics.intervals import paired_test
from tameez.metrics.rewriting import Formula, Rewrite, RewritingScores
from tameez.pipeline.detoxifier import Detoxifier
from tameez.runtime.folder import ModelFolder
from tameez.training.seen import count_seen

ANY_FLAG = "any flag"
OURS = "tameez"


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]
    posts: list[dict[str, Any]]  # one record for each post, the worst errors first

    def worst(self, count: int) -> list[dict[str, Any]]:
        return [post for post in self.posts[:count] if not post.get("correct")]


def evaluate_classifier(
    posts: Labelled, detoxifier: Detoxifier | None = None, *, split: str = "test"
) -> Evaluation:
    """The product's own flags, by label. A label that the model lacks is compared with "any flag"."""
    detoxifier = detoxifier or Detoxifier()
    rows = posts.split(split)
    if rows.empty:
        raise TameezError(f"This corpus has no {split} split. Choose another with --split.")
    _warn_if_seen(detoxifier._classifier.folder, rows["text"].tolist(), split)
    results = list(tqdm(detoxifier.classify_many(rows["text"]), total=len(rows), disable=None, leave=False))
    scores = pd.DataFrame([result.scores or {} for result in results], columns=detoxifier.labels, dtype=float)
    # A skipped post has no flag, as it would have none for a user.
    margins = (scores - pd.Series(detoxifier.describe()["thresholds"])).fillna(-1)
    margins[ANY_FLAG] = margins.max(axis=1)

    figures, errors = {}, np.full(len(rows), -np.inf)
    for label in posts.labels:
        flag = label if label in detoxifier.labels else ANY_FLAG
        known = rows[label].notna().to_numpy()
        if known.any():
            gold, margin = rows[label].to_numpy()[known] == 1, margins[flag].to_numpy()[known]
            figures[label] = {"flag": flag} | classification_figures(gold, margin >= 0)
            errors[known] = np.maximum(errors[known], np.where(gold, -margin, margin))
    records = [
        {
            "text": results[at].text,
            "labels": [label for label in posts.labels if rows[label][at] == 1],
            "flags": results[at].flags,
            "correct": bool(errors[at] < 0),
            "scores": results[at].scores,
        }
        for at in np.argsort(-errors, kind="stable").tolist()
    ]
    return Evaluation(figures, records)


def evaluate_normalizer(
    data: Pairs | Labelled,
    detoxifier: Detoxifier | None = None,
    *,
    split: str = "test",
    raw: bool = False,
    sta_judge: Path | str | None = None,
    similarity_judge: str | None = None,
    corpora: Path | None = None,
    formula: Formula = "tameez",
) -> Evaluation:
    """Rewrites of the split's rude posts: by the whole pipeline or, with `raw`, by the normalizer alone."""
    return evaluate_outputs(
        data,
        (),
        detoxifier or Detoxifier(),
        split=split,
        raw=raw,
        sta_judge=sta_judge,
        similarity_judge=similarity_judge,
        corpora=corpora,
        formula=formula,
    )[OURS]


def evaluate_outputs(
    data: Pairs | Labelled,
    outputs: Sequence[Path | str] | Path | str,
    detoxifier: Detoxifier | None = None,
    *,
    ids: Mapping[str, str] | None = None,
    split: str = "test",
    raw: bool = False,
    sta_judge: Path | str | None = None,
    similarity_judge: str | None = None,
    corpora: Path | None = None,
    formula: Formula = "tameez",
) -> dict[str, Evaluation]:
    """Files of outputs by name, after `detoxifier`'s own if there is one. Each is tested against the first.

    `ids` maps each id to its post, for files that have no text.
    """
    choice = JudgeChoice(sta_judge, similarity_judge, formula, corpora)
    cases = posts_to_rewrite(data, split)
    texts = [case.text for case in cases]
    files = given_outputs(outputs, data, texts, ids, taken=[OURS] if detoxifier else [])
    if not (files or detoxifier):
        raise TameezError("There is nothing to score. Give a file of outputs.")
    if detoxifier:
        _warn_if_seen(detoxifier._normalizer.folder, texts, split)
    judges = judges_for(data, split, choice)
    systems = {}
    if detoxifier:
        normalizer = detoxifier._normalizer
        judges.refuse_own_work(
            normalizer.folder.config.made_from.get("classifier"),
            None if raw else detoxifier.describe()["classifier"]["digest"],
        )
        in_view = raw and not choice.is_textdetox
        rewriter: Callable = (
            raw_rewriter(normalizer, in_view) if raw else lambda text: detoxifier.detox(text).output
        )
        systems[OURS] = rewritten(tqdm(cases, disable=None, leave=False), rewriter, raw=in_view)
    systems |= {name: rewritten(cases, file.by_text.get, raw=False) for name, file in files.items()}

    scores = {name: judges.scores(rewrites) for name, rewrites in systems.items()}
    first, *others = scores
    for name, file in files.items():
        scores[name].figures["missing"] = file.missing(texts)
    for name in others:
        test = paired_test(scores[name].mean_of_rows, scores[first].mean_of_rows, len(cases))
        scores[name].figures["paired_test"] = {"against": first} | test
    return {name: _evaluation(systems[name], scores[name]) for name in systems}


def _evaluation(rewrites: list[Rewrite], scores: RewritingScores) -> Evaluation:
    records = [
        {"text": each.text, "output": each.output, "references": each.references, "score": round(score, 4)}
        for each, score in zip(rewrites, scores.by_post.tolist(), strict=True)
    ]
    return Evaluation(scores.figures, sorted(records, key=lambda record: record["score"]))


def _warn_if_seen(model: ModelFolder, texts: Collection[str], split: str) -> None:
    """Whoever asks for the train or dev split knows."""
    if split == "test" and (seen := count_seen(model.path, texts)):
        warnings.warn(
            f"{model.name} was trained or tuned on {seen:,} of these {len(texts):,} posts, so the figures "
            "flatter it. Give posts that it has not seen, or mark them `test` in a `split` column and "
            "train again.",
            stacklevel=3,
        )


def judges_for(data: Pairs | Labelled, split: str, choice: JudgeChoice) -> Judges:
    def posts_to_train_on() -> Labelled:
        if data.training_rows():
            return data.as_posts() if isinstance(data, Pairs) else data
        return judge_posts(PublicCorpora(choice.corpora), in_hindi=mostly_hindi(texts))

    texts = data.split(split)["text"].tolist()
    return Judges(texts, isinstance(data, Pairs), posts_to_train_on, choice)
