"""BLEU and chrF, from sacrebleu."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from tameez.metrics.intervals import Statistic

_CHRF = CHRF()


class CorpusScore(NamedTuple):
    of_rows: Statistic
    signature: str


def sentence_chrf(output: str, references: Sequence[str]) -> float:
    """From 0 to 1."""
    return _CHRF.sentence_score(output, references).score / 100


def corpus_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> CorpusScore:
    """From 0 to 100. Each output may have its own number of references."""
    metric = BLEU(force=True)
    # Counting n-grams once, and summing the counts of the rows drawn, is how sacrebleu bootstraps too.
    scores = (
        metric.corpus_score([output], _streams([row]))
        for output, row in zip(outputs, references, strict=True)
    )
    counts = np.array([[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in scores])
    order = metric.max_ngram_order

    def of_rows(rows: np.ndarray) -> float:
        *ngrams, length, reference_length = counts[rows].sum(0).tolist()
        return BLEU.compute_bleu(
            ngrams[:order], ngrams[order:], length, reference_length, metric.smooth_method
        ).score

    return CorpusScore(of_rows, str(BLEU(force=True, references=_streams(references)).get_signature()))


def chrf_signature(references: Sequence[Sequence[str]]) -> str:
    return str(CHRF(references=_streams(references)).get_signature())


def _streams(references: Sequence[Sequence[str]]) -> list[list]:
    return [
        [row[at] if at < len(row) else None for row in references] for at in range(max(map(len, references)))
    ]
