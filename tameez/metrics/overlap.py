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
    counts = np.array(metric._extract_corpus_statistics(outputs, _streams(references)))
    return CorpusScore(
        lambda rows: metric._compute_score_from_stats(counts[rows].sum(0).tolist()).score,
        str(metric.get_signature()),
    )


def chrf_signature(references: Sequence[Sequence[str]]) -> str:
    return str(CHRF(references=_streams(references)).get_signature())


def _streams(references: Sequence[Sequence[str]]) -> list[list]:
    return [
        [row[at] if at < len(row) else None for row in references] for at in range(max(map(len, references)))
    ]
