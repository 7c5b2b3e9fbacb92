"""A new model beside the one that it started from, on rows that it did not learn from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tameez.metrics.classification import macro_f1
from tameez.metrics.intervals import Statistic, paired_test

_FEWEST_ROWS = 10  # a bootstrap of fewer is overconfident


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Scores from 0 to 100. `interval` is the 95% paired bootstrap interval of `new` less `old`.

    For a label, `missed` and `false_alarms` count the old model's errors, then the new one's.
    """

    name: str
    rows: int
    old: float
    new: float
    interval: tuple[float, float]
    missed: tuple[int, int] | None = None
    false_alarms: tuple[int, int] | None = None

    @property
    def outcome(self) -> Literal["better", "no better", "worse"]:
        if self.rows < _FEWEST_ROWS:
            return "no better"
        return "better" if self.interval[0] > 0 else "worse" if self.interval[1] < 0 else "no better"


def compare_flags(label: str, gold: np.ndarray, old: np.ndarray, new: np.ndarray) -> Comparison:
    """By macro-F1. The arrays are boolean."""
    return _compared(
        label,
        lambda rows: macro_f1(gold[rows], old[rows]),
        lambda rows: macro_f1(gold[rows], new[rows]),
        len(gold),
        missed=(int((gold & ~old).sum()), int((gold & ~new).sum())),
        false_alarms=(int((~gold & old).sum()), int((~gold & new).sum())),
    )


def compare_means(name: str, old: np.ndarray, new: np.ndarray) -> Comparison:
    return _compared(
        name, lambda rows: float(old[rows].mean()), lambda rows: float(new[rows].mean()), len(old)
    )


def _compared(name: str, old: Statistic, new: Statistic, rows: int, **errors: tuple[int, int]) -> Comparison:
    low, high = paired_test(new, old, rows)["interval"]
    every = np.arange(rows)
    return Comparison(name=name, rows=rows, old=old(every), new=new(every), interval=(low, high), **errors)
