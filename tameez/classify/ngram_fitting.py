"""Fitting the n-gram model: logistic regression on TF-IDF features, with masked labels."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from tameez.runtime.ngrams import BUCKETS, NGramModel, pair_buckets, word_buckets

_WORTH_OF_A_WORD = 2.0  # against one of its runs of letters; a pair of words counts as much
_PENALTY = 0.25
_ITERATIONS = 80


def fitted_ngrams(readings: list[str], targets: np.ndarray, row_weights: np.ndarray) -> NGramModel:
    """`targets` (rows, labels) are 1, 0 or NaN."""
    texts = [reading.split() for reading in readings]
    numbers: dict[str, int] = {}
    # Texts by words, and words by buckets: their product would have twenty times the entries.
    words = _counts([[numbers.setdefault(word, len(numbers)) for word in text] for text in texts], None)
    spellings = [word_buckets(word) for word in numbers]
    runs, pairs = _counts(spellings, BUCKETS), _counts(map(pair_buckets, texts), BUCKETS)

    def summed(table: np.ndarray) -> np.ndarray:
        return words @ (runs @ table) + pairs @ table

    def by_bucket(values: np.ndarray) -> np.ndarray:
        return runs.T @ (words.T @ values) + pairs.T @ values

    occurrences = by_bucket(np.ones(len(texts), np.float32))
    rarity = np.log1p(len(texts) / (occurrences + 1)) * (occurrences > 1)
    whole_words = np.bincount([each[0] for each in spellings], words.sum(0), BUCKETS) + pairs.sum(0)
    rarity = (rarity * np.where(2 * whole_words > occurrences, _WORTH_OF_A_WORD, 1)).astype(np.float32)[
        :, None
    ]
    lengths = np.sqrt(summed(rarity**2) + 1)
    gold, counted = np.nan_to_num(targets), ~np.isnan(targets) * row_weights[:, None]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = np.split(flat.reshape(BUCKETS + 1, -1).astype(np.float32), [BUCKETS])
        logits = summed(weights * rarity) / lengths + bias
        errors = (expit(logits) - gold) * counted
        loss = ((np.logaddexp(0, logits) - gold * logits) * counted).sum() + _PENALTY / 2 * (weights**2).sum()
        gradient = by_bucket((errors / lengths).astype(np.float32)) * rarity + _PENALTY * weights
        return loss, np.vstack([gradient, errors.sum(0)]).ravel()

    start = np.zeros((BUCKETS + 1) * targets.shape[1])
    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights, bias = np.split(fit.x.reshape(BUCKETS + 1, -1), [BUCKETS])
    table = np.block([[weights * rarity, rarity**2], [bias, 0]])
    return NGramModel(table.astype(np.float16))  # as it is stored


def _counts(rows: Iterable[list[int]], width: int | None) -> sparse.csr_array:
    rows = list(rows)
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.int32, starts[-1])
    shape = (len(rows), width or int(columns.max(initial=0)) + 1)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
