"""Seeded bootstrap intervals and tests. A statistic is a function of the row numbers drawn."""

from collections.abc import Callable

import numpy as np

Statistic = Callable[[np.ndarray], float]
RESAMPLES = 1000


def bootstrap(statistic: Statistic, rows: int) -> list[float]:
    """The 95% percentile interval."""
    return np.percentile(_resampled(statistic, rows), [2.5, 97.5]).tolist()


def standard_error(statistic: Statistic, rows: int) -> float:
    return float(_resampled(statistic, rows).std())


def paired_test(first: Statistic, second: Statistic, rows: int) -> dict:
    """How far `first` leads `second` on the same rows, with a 95% interval and a two-sided p-value."""
    lead = first(np.arange(rows)) - second(np.arange(rows))
    leads = _resampled(lambda drawn: first(drawn) - second(drawn), rows)
    as_extreme = int((np.abs(leads - leads.mean()) >= abs(lead)).sum())
    return {
        "difference": lead,
        "interval": np.percentile(leads, [2.5, 97.5]).tolist(),
        "p_value": (as_extreme + 1) / (RESAMPLES + 1),
    }


def _resampled(statistic: Statistic, rows: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.array([statistic(rng.integers(rows, size=rows)) for _ in range(RESAMPLES)])
