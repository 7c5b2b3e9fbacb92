"""A linear model over words, word pairs and runs of letters. It knows spellings that subwords shred."""

from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
import safetensors.numpy

NGRAMS = "ngrams.safetensors"
BUCKETS = 2**18
_RUN_LENGTHS = (2, 3, 4, 5)


def word_buckets(word: str) -> list[int]:
    """The word itself, then its runs of letters."""
    spaced = f" {word} "
    runs = [spaced[at : at + size] for size in _RUN_LENGTHS for at in range(len(spaced) - size + 1)]
    return [_bucket(feature) for feature in (f"={word}", *runs)]


def pair_buckets(words: list[str]) -> list[int]:
    return [_bucket(f"{first}\t{second}") for first, second in pairwise(words)]


def _bucket(feature: str) -> int:
    return crc32(feature.encode(errors="replace")) % BUCKETS


class NGramModel:
    """`table` has a row for each bucket: its weight for each label, then what it adds to a text's length.

    One more row holds the biases.
    """

    def __init__(self, table: np.ndarray) -> None:
        self._table = table.astype(np.float32)
        self._word = lru_cache(maxsize=50_000)(self._word_sum)

    @classmethod
    def from_bytes(cls, content: bytes) -> "NGramModel":
        return cls(safetensors.numpy.load(content)["table"])

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({"table": self._table.astype(np.float16)})

    def logits(self, normalised: str) -> np.ndarray:
        words = normalised.split()
        total = np.array([*map(self._word, words), self._table[pair_buckets(words)].sum(0)]).sum(0)
        return total[:-1] / np.sqrt(total[-1] + 1) + self._table[-1, :-1]

    def _word_sum(self, word: str) -> np.ndarray:
        return self._table[word_buckets(word)].sum(0)
