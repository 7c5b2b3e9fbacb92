"""How well OCR found the words of a reference, whatever their order."""

from collections import Counter
from collections.abc import Sequence

import regex

# "don't", "dont" and a tokenised corpus's "do n't" are one word.
_APOSTROPHE = regex.compile(r" (?=n['’]t\b|['’](?:s|m|d|re|ve|ll)\b)|['’]")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def word_figures(references: Sequence[str], readings: Sequence[str]) -> dict[str, float]:
    """From 0 to 1, without case or punctuation. All but `mean_word_f1` pool the words of every image."""
    pairs = [(_words(one), _words(other)) for one, other in zip(references, readings, strict=True)]
    counts = [((wanted & read).total(), wanted.total(), read.total()) for wanted, read in pairs]
    hits, wanted, read = map(sum, zip(*counts, strict=True))
    return {
        "word_precision": hits / max(read, 1),
        "word_recall": hits / max(wanted, 1),
        "word_f1": _f1(hits, wanted, read),
        "mean_word_f1": sum(_f1(*each) for each in counts) / len(counts),
    }


def _f1(hits: int, wanted: int, read: int) -> float:
    return 2 * hits / (wanted + read) if wanted + read else 1.0


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(_APOSTROPHE.sub("", text.casefold())))
