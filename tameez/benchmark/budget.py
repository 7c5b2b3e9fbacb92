"""How much training every row of a benchmark gets."""

import dataclasses
from functools import partial
from typing import TypeVar

import pandas as pd
from msgspec import field
from msgspec.structs import replace

from tameez.classify.recipe import ClassifierRecipe
from tameez.corpora.datasets import Dataset
from tameez.errors import TameezError
from tameez.normalize.recipe import LossWeights, NormalizerRecipe
from tameez.runtime.config import Architecture
from tameez.training.recipes import Count, Schedule, Settings

Data = TypeVar("Data", bound=Dataset)
Recipe = TypeVar("Recipe", ClassifierRecipe, NormalizerRecipe)
_FEWEST_STEPS = 25  # in an epoch


class Budget(Settings, frozen=True, kw_only=True):
    """A benchmark's recipe. Each row changes only what makes it that row."""

    classifier: ClassifierRecipe = ClassifierRecipe(window=64, schedule=Schedule(epochs=2))
    normalizer: NormalizerRecipe = NormalizerRecipe(
        writable_tokens=8000,  # the baselines cannot copy, so they must be able to write nearly every word
        longest_input=32,
        schedule=Schedule(epochs=8, batch_size=48, learning_rate=3e-3),
    )
    # For labelled posts. A step with the cycle losses costs ten without them, so most epochs only warm up.
    cycle: NormalizerRecipe = NormalizerRecipe(
        writable_tokens=6000,
        longest_input=20,
        cycle_from_epoch=5,
        losses=LossWeights(transferred=10),  # at 1, two such epochs barely change Uli's dev outputs
        schedule=Schedule(epochs=6, batch_size=16, learning_rate=4e-3),
    )
    # Ours on labelled posts: every post in each epoch, since pseudo-pairs cost no more than pairs.
    unpaired: NormalizerRecipe = NormalizerRecipe(
        writable_tokens=2000, longest_input=32, schedule=Schedule(epochs=4, batch_size=48, learning_rate=3e-3)
    )
    pretrained: NormalizerRecipe = NormalizerRecipe()  # for the rows that --pretrained asks for
    cycled_posts: Count = 1500  # labelled posts in each of a normalizer's epochs
    searched_posts: Count = 1600  # training posts in each trial of --search
    most_rows: dict[str, int] = field(default_factory=dict)  # by split


def quick(budget: Budget) -> Budget:
    """Enough to see every row run and the tables' form, and too little to rank the rows."""
    small = partial(
        replace,
        architecture=Architecture(embedding_size=64, hidden_size=48),
        writable_tokens=1500,
        longest_input=16,
        cycle_from_epoch=2,
    )
    return Budget(
        classifier=replace(budget.classifier, window=32, schedule=Schedule(epochs=1, batch_size=16)),
        # With fewer steps, a row that cannot copy learns to write nothing.
        normalizer=small(budget.normalizer, schedule=Schedule(epochs=8, batch_size=16, learning_rate=1e-2)),
        cycle=small(budget.cycle, schedule=Schedule(epochs=2, learning_rate=6e-3)),
        unpaired=small(budget.unpaired, schedule=Schedule(epochs=4, batch_size=16, learning_rate=1e-2)),
        pretrained=replace(budget.pretrained, schedule=replace(budget.pretrained.schedule, epochs=1)),
        cycled_posts=400,
        searched_posts=200,
        most_rows={"train": 800, "dev": 100, "test": 150},
    )


def seed_count(seeds: int | None, is_quick: bool) -> int:
    if seeds is not None and seeds < 1:
        raise TameezError("A benchmark needs at least one seed.")
    return seeds or (1 if is_quick else 3)


def within(budget: Budget, data: Data) -> Data:
    """A seeded sample of each split that the budget limits. A text's rewrites stay together."""
    parts = []
    for split, rows in data.table.groupby("split", sort=False):
        texts = rows["text"].drop_duplicates()
        most = min(len(texts), budget.most_rows.get(str(split), len(texts)))
        parts.append(rows[rows["text"].isin(texts.sample(most, random_state=0))])
    return dataclasses.replace(data, table=pd.concat(parts, ignore_index=True))


def repeating(recipe: Recipe, data: Dataset) -> Recipe:
    """`recipe`, with a table that is too small to learn from in one pass repeated within each epoch."""
    if not (epochs := recipe.schedule.epochs):
        return recipe  # training then fits the whole schedule to the table
    corpora = data.split("train")["corpus"].tolist()
    return replace(
        recipe, schedule=replace(recipe.schedule, epochs=None).fitted(corpora, epochs, _FEWEST_STEPS)
    )
