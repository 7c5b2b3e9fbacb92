"""Figures for predicted classes: yes or no, or numbers from 0."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

from tameez.metrics.intervals import bootstrap


def macro_f1(gold: np.ndarray, predicted: np.ndarray, classes: int = 2) -> float:
    """By counting: a bootstrap asks thousands of times, and scikit-learn's checks would be all the cost."""
    gold, predicted = np.asarray(gold, int), np.asarray(predicted, int)
    hits = np.bincount(gold[gold == predicted], minlength=classes)
    seen = np.bincount(gold, minlength=classes) + np.bincount(predicted, minlength=classes)
    return 100 * float(np.mean(2 * hits / np.maximum(seen, 1)))


def classification_figures(
    gold: np.ndarray, predicted: np.ndarray, names: Sequence[str] = ("negative", "positive")
) -> dict:
    """Percentages, a 95% interval for macro-F1, and the confusion matrix as [gold][predicted]."""
    gold, predicted, classes = np.asarray(gold, int), np.asarray(predicted, int), list(range(len(names)))
    by_class = 100 * np.array(
        precision_recall_fscore_support(gold, predicted, labels=classes, zero_division=0)[:3]
    )
    return {
        "posts": len(gold),
        "accuracy": 100 * float(accuracy_score(gold, predicted)),
        "macro_f1": macro_f1(gold, predicted, len(names)),
        "macro_f1_interval": bootstrap(
            lambda rows: macro_f1(gold[rows], predicted[rows], len(names)), len(gold)
        ),
        "classes": {
            name: dict(zip(("precision", "recall", "f1"), by_class[:, at].tolist(), strict=True))
            for at, name in enumerate(names)
        },
        "confusion": confusion_matrix(gold, predicted, labels=classes).tolist(),
    }
