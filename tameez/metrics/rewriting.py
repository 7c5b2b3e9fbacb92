"""Figures for rewrites. The judges' verdicts are given, so that any judge can be used."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import regex

from tameez.metrics.intervals import bootstrap
from tameez.metrics.overlap import chrf_signature, corpus_bleu, sentence_chrf

# A model has collapsed when more than this share of its outputs are copies, one same phrase, or empty.
COLLAPSE_LIMITS = {"copied": 0.8, "stock_phrase": 0.3, "empty": 0.3}

Formula = Literal["tameez", "textdetox-2024"]
_SIGNATURES = {
    "tameez": "formula:tameez|sta:{sta},verdict|sim:{sim},mean-pooled|text:folded|refs:all",
    "textdetox-2024": "formula:textdetox-2024|sta:{sta},probability|sim:{sim}|text:as-is|refs:first",
}

Civility = Callable[[list[str]], np.ndarray]  # a verdict for each text, or the probability that it is civil
Similarity = Callable[[list[str], list[str]], np.ndarray]


@dataclass(frozen=True)
class Rewrite:
    text: str
    output: str | None  # None when withheld
    references: Sequence[str] = ()


@dataclass(frozen=True)
class RewritingScores:
    figures: dict
    by_post: np.ndarray  # J for each post or, with no references, STA x SIM

    def mean_of_rows(self, rows: np.ndarray) -> float:
        return float(self.by_post[rows].mean())


def comparable(text: str) -> str:
    """Without case or the spacing round punctuation, which the corpora tokenise unevenly."""
    text = re.sub(" ?' ?", "'", text.lower().replace("’", "'")).replace(" n't", "n't")
    return " ".join(regex.findall(r"\w+(?:'\w+)?|[^\w\s]", text))


def j_signature(judges: dict) -> str:
    """Two figures for J can be compared only if this is the same. Runs with no formula predate the choice."""
    sta = "@".join(filter(None, [judges["sta"], judges.get("sta_digest")]))
    return _SIGNATURES[judges.get("formula", "tameez")].format(sta=sta, sim=judges["sim"])


def rewriting_scores(
    rewrites: Sequence[Rewrite],
    civility: Civility,
    similarity: Similarity,
    formula: Formula = "tameez",
    fit: np.ndarray | None = None,
) -> RewritingScores:
    """STA, SIM and J = mean(STA x SIM x chrF) count a withheld post as 0. BLEU counts it as unchanged.

    TextDetox 2024 folds no text, lets a cosine be negative, and has one reference for each post.
    """
    is_ours = formula == "tameez"
    folded: Callable[[str], str] = comparable if is_ours else str
    texts = [folded(each.text) for each in rewrites]
    outputs = [folded(each.output or "") for each in rewrites]
    standing = [folded(each.text if each.output is None else each.output) for each in rewrites]
    answered = np.array([bool(output) for output in outputs])
    by_post = {
        "answered": answered,
        "copied": np.array([comparable(each.output or "") == comparable(each.text) for each in rewrites]),
        "sta": civility(outputs) * answered,
        "sim": similarity(texts, outputs).clip(min=0 if is_ours else -1) * answered,
    }
    if fit is not None:
        by_post["fit"] = fit
    bleus = {"self_bleu": corpus_bleu(standing, [[text] for text in texts])}
    joint, signatures = by_post["sta"] * by_post["sim"], {}
    if all(each.references for each in rewrites):
        references = [[*map(folded, each.references[: None if is_ours else 1])] for each in rewrites]
        by_post["chrf"] = np.array([sentence_chrf(*pair) for pair in zip(outputs, references, strict=True)])
        by_post["j"] = joint = joint * by_post["chrf"]
        bleus["bleu"] = corpus_bleu(standing, references)
        signatures["chrf"] = chrf_signature(references)

    statistics = {name: _mean_of(values) for name, values in by_post.items()}
    statistics |= {name: bleu.of_rows for name, bleu in bleus.items()}
    figures: dict = {"posts": len(rewrites)}
    figures |= {name: statistic(np.arange(len(rewrites))) for name, statistic in statistics.items()}
    phrases = Counter(filter(None, outputs))  # an empty output is no phrase
    figures["stock_phrase"] = (max(phrases.values(), default=1) - 1) / len(outputs)
    figures["intervals"] = {
        name: bootstrap(statistic, len(rewrites)) for name, statistic in statistics.items()
    }
    figures["signatures"] = signatures | {name: bleu.signature for name, bleu in bleus.items()}
    return RewritingScores(figures, joint)


def _mean_of(values: np.ndarray) -> Callable[[np.ndarray], float]:
    return lambda rows: float(values[rows].mean())
