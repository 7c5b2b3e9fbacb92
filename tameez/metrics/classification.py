"""Figures for yes-or-no predictions, from scikit-learn."""

import numpy as np
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, precision_recall_fscore_support

from tameez.metrics.intervals import bootstrap

CLASSES = [False, True]


def macro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    return 100 * float(f1_score(gold, predicted, labels=CLASSES, average="macro", zero_division=0))


def classification_figures(gold: np.ndarray, predicted: np.ndarray) -> dict:
    """Percentages, a 95% interval for macro-F1, and the confusion matrix as [gold][predicted]."""
    by_class = 100 * np.array(
        precision_recall_fscore_support(gold, predicted, labels=CLASSES, zero_division=0)[:3]
    )
    return {
        "posts": len(gold),
        "accuracy": 100 * float(accuracy_score(gold, predicted)),
        "macro_f1": macro_f1(gold, predicted),
        "macro_f1_interval": bootstrap(lambda rows: macro_f1(gold[rows], predicted[rows]), len(gold)),
        "classes": {
            name: dict(zip(("precision", "recall", "f1"), by_class[:, at].tolist(), strict=True))
            for at, name in enumerate(("negative", "positive"))
        },
        "confusion": confusion_matrix(gold, predicted, labels=CLASSES).tolist(),
    }
