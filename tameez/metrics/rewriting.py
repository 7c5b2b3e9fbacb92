"""Figures for rewrites. The judges' verdicts are given, so that any judge can be used."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from tameez.metrics.intervals import bootstrap
from tameez.metrics.overlap import chrf_signature, corpus_bleu, sentence_chrf

# A model has collapsed when more than this share of its outputs are copies, one same phrase, or empty.
COLLAPSE_LIMITS = {"copied": 0.8, "stock_phrase": 0.3, "empty": 0.3}

IsCivil = Callable[[list[str]], np.ndarray]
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


def comparable(text: str) -> str:
    """Without case or the spacing round punctuation, which the corpora tokenise unevenly."""
    text = re.sub(" ?' ?", "'", text.lower().replace("’", "'")).replace(" n't", "n't")
    return " ".join(regex.findall(r"\w+(?:'\w+)?|[^\w\s]", text))


def rewriting_scores(
    rewrites: Sequence[Rewrite], is_civil: IsCivil, similarity: Similarity
) -> RewritingScores:
    """STA, SIM and J = mean(STA x SIM x chrF) count a withheld post as 0. BLEU counts it as unchanged."""
    texts = [comparable(each.text) for each in rewrites]
    outputs = [comparable(each.output or "") for each in rewrites]
    standing = [comparable(each.text if each.output is None else each.output) for each in rewrites]
    answered = np.array([bool(output) for output in outputs])
    by_post = {
        "answered": answered,
        "copied": np.array(outputs) == np.array(texts),
        "sta": is_civil(outputs) & answered,
        "sim": similarity(texts, outputs).clip(min=0) * answered,
    }
    bleus = {"self_bleu": corpus_bleu(standing, [[text] for text in texts])}
    joint, signatures = by_post["sta"] * by_post["sim"], {}
    if all(each.references for each in rewrites):
        references = [[comparable(reference) for reference in each.references] for each in rewrites]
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
