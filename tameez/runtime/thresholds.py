"""Thresholds that a user gives in place of a model's own."""

from collections.abc import Collection, Mapping
from numbers import Real

from tameez.errors import TameezError


def checked_thresholds(given: Mapping[str, float] | None, labels: Collection[str]) -> dict[str, float]:
    if not isinstance(given, Mapping | None):
        raise TameezError(f"Thresholds are set by label. Give a dict with any of: {', '.join(labels)}.")
    for name, threshold in (given or {}).items():
        if name not in labels:
            raise TameezError(f"There is no label {name!r}. Choose from: {', '.join(labels)}.")
        if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
            raise TameezError(f"The threshold for {name} is {threshold!r}. Give a number from 0 to 1.")
    return {name: float(threshold) for name, threshold in (given or {}).items()}
