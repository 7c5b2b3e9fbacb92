"""A trained ranker, run without torch: a candidate's features to the probability of each mark."""

from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from tameez.runtime.config import ModelConfig
from tameez.runtime.folder import BUNDLED, ModelFolder

MARKS = ("civil", "faithful", "grammatical")
CIVIL, FAITHFUL = MARKS.index("civil"), MARKS.index("faithful")
BUCKETS = 2**16


class RankerConfig(ModelConfig, tag="ranker", kw_only=True):
    features: list[str]  # the names of the dense ones
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)]  # for the probability that a post's rewrite is fit


class Features(NamedTuple):
    dense: dict[str, float]
    buckets: list[int]  # of hashed n-grams


class Ranker:
    """A wide and deep model: a linear one over hashed n-grams, plus a perceptron over dense features."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.folder = ModelFolder(BUNDLED / "ranker" if path is None else path, RankerConfig)
        self.threshold = self.folder.config.threshold
        self._weights = {name: each.astype(float) for name, each in self.folder.weights().items()}

    def marks(self, features: Features, residue: list[float] | None = None) -> np.ndarray:
        """`residue` is the abuse that the classifier still finds. Without it, `civil` is an upper bound."""
        weights = self._weights
        dense = np.array([features.dense[name] for name in self.folder.config.features])
        hidden = np.maximum(weights["hidden.weight"] @ dense + weights["hidden.bias"], 0)
        logits = weights["output.weight"] @ hidden + weights["output.bias"]
        logits += weights["ngrams"][features.buckets].sum(0)
        if residue is not None:
            logits[CIVIL] -= weights["residue"] @ residue
        return 0.5 + 0.5 * np.tanh(logits / 2)
