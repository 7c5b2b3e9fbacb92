"""The same small hyperparameter search for every classifier, by short runs that are scored on dev."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from tameez.benchmark.budget import Budget, within
from tameez.benchmark.runs import Job, Outcome, RunFolder
from tameez.classify.recipe import ClassifierRecipe
from tameez.classify.training import MOST_DEV_ROWS, ClassifierTask
from tameez.corpora.datasets import Labelled
from tameez.metrics.intervals import standard_error
from tameez.training.loop import train
from tameez.training.recipes import checked

DEFAULT = "default"


def trials(recipe: ClassifierRecipe) -> dict[str, ClassifierRecipe]:
    rate = recipe.schedule.learning_rate
    changes: dict[str, Mapping[str, Any]] = {
        DEFAULT: {},
        "half the rate": {"schedule": {"learning_rate": rate / 2}},
        "head at 3x the rate": {
            "schedule": {"learning_rate": 3 * rate},
            "encoder_rate": recipe.encoder_rate / 3,
            "embedding_rate": recipe.embedding_rate / 3,
        },
        "margin loss": {"loss": "margin"},
    }
    if recipe.head == "capsule":
        changes |= {"1 routing round": {"routing_rounds": 1}, "5 routing rounds": {"routing_rounds": 5}}
    return {name: checked(recipe, change) for name, change in changes.items()}


@dataclass(frozen=True)
class Search:
    dev_auc: dict[str, float]  # by trial
    chosen: str


class Searcher:
    def __init__(self, folder: RunFolder, posts: Labelled, budget: Budget) -> None:
        self._folder = folder
        sample = within(
            replace(budget, most_rows={"train": budget.searched_posts, "dev": MOST_DEV_ROWS}), posts
        )
        # A repeated text is several rows, and training scores only so many.
        is_kept = (sample.table["split"] != "dev") | (
            sample.table.groupby("split").cumcount() < MOST_DEV_ROWS
        )
        self._posts = Labelled(sample.table[is_kept], sample.labels)

    def __call__(self, model: str, recipe: ClassifierRecipe) -> Search:
        jobs = {}
        for name, trial in trials(recipe).items():
            # Smaller batches give more steps: over too few, the highest rate always wins.
            batch_size = max(trial.schedule.batch_size // 2, 1)
            short = checked(trial, {"schedule": {"epochs": 1, "batch_size": batch_size}})
            row = f"{model}, {name}"
            jobs[name] = Job(row, 1, [short, self._posts.digest()], partial(self._trial, row, short))
        runs = self._folder.complete(list(jobs.values()))
        gold = self._posts.split("dev")["abusive"].to_numpy() == 1
        return choose({name: np.array(run.by_post) for name, run in zip(jobs, runs, strict=True)}, gold)

    def _trial(self, row: str, recipe: ClassifierRecipe) -> Outcome:
        torch.manual_seed(recipe.schedule.seed)
        task = ClassifierTask(self._posts, recipe)
        with self._folder.workspace(row, 1) as folder:
            train(task, recipe.schedule, folder)
        logits = task.dev.assign(logit=task.dev_logits()[:, 0])["logit"].sort_index()
        return {}, logits.round(4).tolist()


def choose(logits: Mapping[str, np.ndarray], gold: np.ndarray) -> Search:
    """The one-standard-error rule: the best trial replaces the default only if it leads by more than that."""

    def auc(name: str, rows: np.ndarray) -> float:
        has_both = 0 < gold[rows].sum() < len(rows)
        return 100 * float(roc_auc_score(gold[rows], logits[name][rows])) if has_both else 50.0

    figures = {name: auc(name, np.arange(len(gold))) for name in logits}
    best = max(figures, key=figures.__getitem__)
    noise = standard_error(lambda rows: auc(best, rows) - auc(DEFAULT, rows), len(gold))
    return Search(figures, best if figures[best] - figures[DEFAULT] > noise else DEFAULT)
