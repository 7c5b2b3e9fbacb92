"""The rows of the meme tables, and how much training each gets."""

import re
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd
from msgspec import field

from tameez.corpora.datasets import FEWEST_OF_A_CLASS
from tameez.corpora.memes.dataset import Memes
from tameez.corpora.split_names import Split
from tameez.errors import TameezError
from tameez.multimodal.models.recipes import CapsuleRecipe, ConstantinRecipe, MemeRecipe, OriolRecipe, Whole
from tameez.training.recipes import Count, Schedule, Settings, checked

OURS = "ours, both"
# Table I of Constantin et al., without its two repeats: ResNet, dense layers and their size.
_CONSTANTIN = [(18, 5, 256), (34, 5, 256), (50, 5, 256), (101, 5, 256)]
_CONSTANTIN += [(34, 3, 512), (34, 5, 512), (34, 7, 512), (34, 9, 512), (34, 5, 1024)]
_INPUTS = {"text": "text only", "image": "image only", "both": "both"}


class MemeBudget(Settings, frozen=True, kw_only=True):
    """Each row changes only what makes it that row. The tables are keyed by architecture, as in "vgg16"."""

    capsule: CapsuleRecipe = CapsuleRecipe()
    oriol: OriolRecipe = OriolRecipe(tuned_text_layers=2)  # all twelve would take hours a row on a CPU
    constantin: ConstantinRecipe = ConstantinRecipe(schedule=Schedule(epochs=10, patience=10, batch_size=16))
    unfreezing: tuple[Whole, ...] = (0, 10, 50)  # Oriol's schedules
    tuned_epochs: Count = 3  # after unfreezing
    tuned_seeds: Count = 1  # at most, since fine-tuning takes the longest
    stand_ins: dict[str, str] = field(default_factory=dict)  # a timm model to use in another's place
    image_weights: dict[str, str] = field(default_factory=dict)  # local files
    most_rows: dict[Split, Count] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    name: str  # with its image encoder, and what that stands in for
    recipe: MemeRecipe
    repeats: str | None = None  # the row that a stand-in has made this one the same as

    @property
    def is_fine_tuned(self) -> bool:
        return self.recipe.unfreeze_at is not None


def quick(budget: MemeBudget) -> MemeBudget:
    """Enough to see every row run and the tables' form, and too little to rank the rows."""
    brief = {"schedule": {"epochs": 2}}
    changes = {"capsule": brief, "oriol": brief, "constantin": brief, "unfreezing": [0, 1], "tuned_epochs": 1}
    return checked(budget, changes | {"most_rows": {"train": 60, "dev": 20, "test": 30}})


def within(budget: MemeBudget, memes: Memes) -> Memes:
    """A fixed, stratified sample of each split that the budget limits."""
    parts = []
    for split, rows in memes.table.groupby("split"):
        share = budget.most_rows.get(cast(Split, split), len(rows)) / len(rows)
        for _, of_class in rows.groupby("label"):
            parts.append(
                of_class.sort_values("sha256").head(max(FEWEST_OF_A_CLASS, round(share * len(of_class))))
            )
    return Memes(pd.concat(parts).sort_index().reset_index(drop=True), memes.classes)


def all_rows(budget: MemeBudget) -> list[Row]:
    def tuned(frozen_epochs: int) -> dict[str, Any]:
        return {"unfreeze_at": frozen_epochs, "schedule": {"epochs": frozen_epochs + budget.tuned_epochs}}

    wanted: list[tuple[str, MemeRecipe, dict[str, Any]]] = [
        (
            f"Constantin, {layers} x {size}",
            budget.constantin,
            {"image_encoder": f"timm/resnet{depth}.a1_in1k", "dense_layers": layers, "dense_size": size},
        )
        for depth, layers, size in _CONSTANTIN
    ]
    wanted += [(f"Oriol, {name}", budget.oriol, {"inputs": inputs}) for inputs, name in _INPUTS.items()]
    wanted += [(f"Oriol, unfrozen at {epoch}", budget.oriol, tuned(epoch)) for epoch in budget.unfreezing]
    wanted += [(f"ours, {name}", budget.capsule, {"inputs": inputs}) for inputs, name in _INPUTS.items()]
    wanted += [("ours, fine-tuned", budget.capsule, tuned(1))]

    recipes = [(name, checked(recipe, changes)) for name, recipe, changes in wanted]
    known = sorted({_architecture(recipe.image_encoder) for _, recipe in recipes})
    usable = {*known, *map(_architecture, budget.stand_ins.values())}
    for name in (budget.stand_ins.keys() - known) | (budget.image_weights.keys() - usable):
        raise TameezError(f"No row has the image encoder {name!r}. Choose from: {', '.join(known)}.")
    rows = [_with_encoder(name, recipe, budget) for name, recipe in recipes]
    # Of two rows that stand-ins have made the same, the one with its own encoder is the one to run.
    first = {repr(row.recipe): row.name for row in sorted(rows, key=lambda row: " for " not in row.name)}
    return [
        row if first[repr(row.recipe)] == row.name else Row(row.name, row.recipe, first[repr(row.recipe)])
        for row in rows
    ]


def _with_encoder(name: str, recipe: MemeRecipe, budget: MemeBudget) -> Row:
    if recipe.inputs == "text":
        return Row(name, recipe)
    own = _architecture(recipe.image_encoder)
    encoder = budget.stand_ins.get(own, recipe.image_encoder)
    used = _architecture(encoder)
    weights = budget.image_weights.get(used, "" if own in budget.stand_ins else recipe.image_weights)
    title = _title(used) if used == own else f"{_title(used)} for {_title(own)}"
    return Row(f"{name}, {title}", checked(recipe, {"image_encoder": encoder, "image_weights": weights}))


def _architecture(encoder: str) -> str:
    return encoder.rpartition("/")[2].partition(".")[0]


def _title(architecture: str) -> str:
    return re.sub(r"^vgg(?=\d)", "VGG-", re.sub(r"^resnet(?=\d)", "ResNet-", architecture))
