"""From logits on the dev split to probabilities and thresholds."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tameez.metrics.classification import macro_f1
from tameez.runtime.config import Label

_THRESHOLDS = np.linspace(0.1, 0.9, 41)
_FEWEST_OF_A_CLASS = 5


def calibrated(name: str, logits: np.ndarray, dev: pd.DataFrame) -> Label:
    """Platt scaling, then the threshold that serves the dev corpora best."""
    known = dev[name].notna().to_numpy()
    logits, gold, corpora = logits[known], dev[name].to_numpy()[known] == 1, dev["corpus"].to_numpy()[known]
    if not has_both_classes(gold):
        return Label(name)
    fit = LogisticRegression(C=100).fit(logits[:, None], gold)
    scale, shift = float(fit.coef_[0, 0]), float(fit.intercept_[0])
    if scale <= 0:  # worse than random on dev: inverting the model would only fit noise
        return Label(name)
    probabilities = expit(scale * logits + shift)
    objectives = np.array(
        [_objective(gold, probabilities >= threshold, corpora) for threshold in _THRESHOLDS]
    )
    # The curve is jagged on a small dev split, so take the middle of the best stretch.
    smoothed = np.convolve(np.pad(objectives, 3, mode="edge"), np.ones(7), mode="valid")
    best = np.flatnonzero(np.isclose(smoothed, smoothed.max()))
    return Label(name, round(float(_THRESHOLDS[best[len(best) // 2]]), 2), round(scale, 4), round(shift, 4))


def flag_figures(label: Label, logits: np.ndarray, dev: pd.DataFrame) -> dict[str, float]:
    """How the label's flags do on the dev rows that chose its threshold."""
    known = dev[label.name].notna().to_numpy()
    if not known.any():
        return {"rows": 0}
    flagged = expit(label.scale * logits[known] + label.shift) >= label.threshold
    return {"rows": int(known.sum()), "macro_f1": macro_f1(dev[label.name].to_numpy()[known] == 1, flagged)}


def has_both_classes(gold: np.ndarray) -> bool:
    return min(gold.sum(), (~gold).sum()) >= _FEWEST_OF_A_CLASS


def _objective(gold: np.ndarray, flagged: np.ndarray, corpora: np.ndarray) -> float:
    """Mean macro-F1 of the corpora with both classes, less the false alarms on those with no abuse."""
    scores, false_alarms = [], []
    for corpus in np.unique(corpora):
        rows = corpora == corpus
        if has_both_classes(gold[rows]):
            scores.append(macro_f1(gold[rows], flagged[rows]))
        elif not gold[rows].any():
            false_alarms.append(100 * flagged[rows].mean())
    return float(np.mean(scores or [macro_f1(gold, flagged)]) - np.mean(false_alarms or [0]))
