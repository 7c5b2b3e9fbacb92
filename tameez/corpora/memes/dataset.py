"""Memes as training and evaluation take them."""

from dataclasses import dataclass

import numpy as np

from tameez.corpora.datasets import FEWEST_OF_A_CLASS, Dataset
from tameez.errors import TameezError


@dataclass(frozen=True)
class Memes(Dataset):
    """More columns: `image` (a path), `sha256` (of that file) and `label` (a position in `classes`).

    The first class is the harmless one. `text` is missing where the corpus does not give the image's words.
    """

    classes: tuple[str, ...]

    def digest(self) -> str:
        """Without paths, so that it is the same on every machine."""
        return Dataset(self.table[["split", "text", "sha256", "label"]]).digest()

    def without(self, split: str) -> "Memes":
        return Memes(self.table[self.table["split"] != split].reset_index(drop=True), self.classes)

    def gold(self, split: str) -> np.ndarray:
        return self.split(split)["label"].to_numpy(int)

    def class_counts(self) -> np.ndarray:
        return np.bincount(self.gold("train"), minlength=len(self.classes))

    def check_trainable(self) -> None:
        super().check_trainable()
        for name, count in zip(self.classes, self.class_counts(), strict=True):
            if count < FEWEST_OF_A_CLASS:
                raise TameezError(
                    f"Too few memes of one class to train on: {count} are {name!r}. "
                    f"Give at least {FEWEST_OF_A_CLASS} of each."
                )
