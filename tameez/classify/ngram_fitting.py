"""Fitting the n-gram model: logistic regression on TF-IDF features, with masked labels."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import safetensors.numpy
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from tameez.runtime.ngrams import BUCKETS, NGramModel, pair_buckets, word_buckets

_WORD_WEIGHT = 2.0  # against one of its character n-grams; a word pair counts as much
_L2_PENALTY = 0.25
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
    idf = np.log1p(len(texts) / (occurrences + 1)) * (occurrences > 1)
    whole_words = np.bincount([each[0] for each in spellings], words.sum(0), BUCKETS) + pairs.sum(0)
    idf = (idf * np.where(2 * whole_words > occurrences, _WORD_WEIGHT, 1)).astype(np.float32)[:, None]
    lengths = np.sqrt(summed(idf**2) + 1)
    gold, counted = np.nan_to_num(targets), ~np.isnan(targets) * row_weights[:, None]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = np.split(flat.reshape(BUCKETS + 1, -1).astype(np.float32), [BUCKETS])
        logits = summed(weights * idf) / lengths + bias
        errors = (expit(logits) - gold) * counted
        loss = ((np.logaddexp(0, logits) - gold * logits) * counted).sum() + _L2_PENALTY / 2 * (
            weights**2
        ).sum()
        gradient = by_bucket((errors / lengths).astype(np.float32)) * idf + _L2_PENALTY * weights
        return loss, np.vstack([gradient, errors.sum(0)]).ravel()

    start = np.zeros((BUCKETS + 1) * targets.shape[1])
    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights, bias = np.split(fit.x.reshape(BUCKETS + 1, -1), [BUCKETS])
    table = np.block([[weights * idf, idf**2], [bias, 0]])
    return NGramModel(table.astype(np.float16))  # as it is stored


def table_of(model: NGramModel) -> np.ndarray:
    """A float32 copy of the table as it is stored."""
    return safetensors.numpy.load(model.to_bytes())["table"].astype(np.float32)


def interpolated(model: NGramModel, other: NGramModel, share: float) -> NGramModel:
    """With `share` of each weight from `other`, which has the same labels."""
    return NGramModel(((1 - share) * table_of(model) + share * table_of(other)).astype(np.float16))


def with_added_labels(model: NGramModel, labels: int) -> NGramModel:
    """With zero weights for the labels that it lacks, up to `labels` in all."""
    table = table_of(model)
    added = np.zeros((len(table), labels + 1 - table.shape[1]), np.float32)
    return NGramModel(np.hstack([table[:, :-1], added, table[:, -1:]]))


def bucket_counts(readings: list[str]) -> sparse.csr_array:
    """(texts, buckets)."""
    buckets = cache(word_buckets)
    rows = (
        [*(bucket for word in words for bucket in buckets(word)), *pair_buckets(words)]
        for words in map(str.split, readings)
    )
    counts = _counts(rows, BUCKETS)
    counts.sum_duplicates()
    return counts


def _counts(rows: Iterable[list[int]], width: int | None) -> sparse.csr_array:
    rows = list(rows)
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.int32, starts[-1])
    shape = (len(rows), width or int(columns.max(initial=0)) + 1)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
