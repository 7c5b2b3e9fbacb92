"""A residual on one label's logit: logistic regression on n-grams, with the model's own logits as offsets.

A sheet's rows are picked by their scores, so their share of abuse says little about the run's. The residual
therefore has no intercept. Each n-gram's prior is as wide as the n-gram is commoner on the sheet than in the
model's training posts, so posts unlike the sheet's barely move.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from tameez.metrics.classification import macro_f1

HIGHEST_IDF = 12.0
# Cross-validation sees only the sheet's kind of post. On dev, wider priors cost other corpora over a point.
_PRIOR_SCALES = (1.25, 2.5, 5.0)
_FOLDS = 5


@dataclass(frozen=True)
class Corrections:
    """`features` is (rows, buckets), and `idf` is by bucket. Near-duplicate rows share one of `groups`."""

    features: sparse.csr_array
    idf: np.ndarray
    logits: np.ndarray
    threshold: float  # as a logit
    targets: np.ndarray
    groups: np.ndarray

    def subset(self, rows: np.ndarray) -> "Corrections":
        columns = ("features", "logits", "targets", "groups")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def flags(self, shifts: np.ndarray | float = 0.0) -> np.ndarray:
        return self.logits + shifts >= self.threshold

    def loss(self, shifts: np.ndarray | float = 0.0) -> float:
        """The negative log-likelihood."""
        logits = self.logits + shifts
        return float((np.logaddexp(0, logits) - self.targets * logits).sum())


def fitted_residual(data: Corrections) -> np.ndarray:
    """A weight for each bucket. All are 0 unless a prior improves both loss and flags on held-out rows."""
    best, lowest = 0.0, data.loss()
    for scale in _PRIOR_SCALES:
        shifts = held_out_shifts(data, partial(_fit, scale=scale))
        is_better = macro_f1(data.targets, data.flags(shifts)) > macro_f1(data.targets, data.flags())
        if is_better and data.loss(shifts) < lowest:
            best, lowest = scale, data.loss(shifts)
    return _fit(data, best) if best else np.zeros(len(data.idf))


def held_out_shifts(data: Corrections, fit: Callable[[Corrections], np.ndarray]) -> np.ndarray:
    """What each row's logit gains from a residual that was fitted on the other folds."""
    names, groups = np.unique(data.groups, return_inverse=True)
    folds = np.random.default_rng(0).permutation(len(names))[groups] % _FOLDS
    shifts = np.zeros(len(folds))
    for fold in np.unique(folds) if len(names) > 1 else ():
        held_out, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        shifts[held_out] = data.features[held_out] @ fit(data.subset(rest))
    return shifts


def _fit(data: Corrections, scale: float) -> np.ndarray:
    residual = np.zeros(len(data.idf))
    posts = np.bincount(data.features.indices, minlength=len(data.idf))
    buckets = np.flatnonzero(posts > 1)
    # The table's idf is log(1 + 1 / frequency), and 0 for an n-gram that training never saw twice.
    idf = np.where(data.idf[buckets] > 0, data.idf[buckets], HIGHEST_IDF).clip(max=HIGHEST_IDF)
    prior = scale * np.log(posts[buckets] / len(data.targets) * np.expm1(idf)).clip(min=0)
    if not prior.any():
        return residual
    features = data.features[:, buckets] @ sparse.diags_array(prior)
    transposed = features.T

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shifts = features @ weights
        errors = expit(data.logits + shifts) - data.targets
        return data.loss(shifts) + weights @ weights / 2, transposed @ errors + weights

    options = {"ftol": 1e-4, "maxcor": 5}
    fit = minimize(loss_and_gradient, np.zeros(len(buckets)), jac=True, method="L-BFGS-B", options=options)
    residual[buckets] = prior * fit.x
    return residual
