"""Groups of near-duplicates: one post with a word changed, a tag added or its end cut off.

Comparing every pair would take too long, so MinHash proposes pairs, and each is then checked exactly.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tameez.text.fingerprint import fingerprint
from tameez.text.romanise import romanise

SHINGLE_LENGTH = 4
# The Jaccard similarity of shingles. One word changed in ten leaves about 0.7.
THRESHOLD = 0.6
# A cut retweet keeps about a hundred letters, and may share too little of a long post for the threshold.
SHARED_OPENING = 80

# Four 16-bit minima make a band, so a band is one integer. 99% of pairs at the threshold share one.
_BANDS = 32
_HASHES = 4 * _BANDS
# The estimate from 128 minima has a standard error of 0.044, so this loses almost no true pair.
_CANDIDATE_THRESHOLD = THRESHOLD - 0.15
# Unlike a Generator's, RandomState's numbers are the same in every version of numpy.
_MULTIPLIERS = np.random.RandomState(0).randint(2**63, size=_HASHES, dtype=np.uint64) * np.uint64(
    2
) + np.uint64(1)


def near_duplicate_groups(texts: Sequence[str]) -> list[int]:
    """For each text, the position of the first in its group. A chain of similar texts is one group."""
    forms = [fingerprint(romanise(text)) or text for text in texts]
    groups = _Groups(len(forms))
    openings: dict[str, int] = {}
    for at, form in enumerate(forms):
        groups.join(openings.setdefault(form[:SHARED_OPENING], at), at)
    for first, second in _likely_pairs(forms):
        if groups.of(first) != groups.of(second) and _similarity(forms[first], forms[second]) >= THRESHOLD:
            groups.join(first, second)
    return [groups.of(at) for at in range(len(forms))]


class _Groups:
    """Union-find."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def of(self, at: int) -> int:
        while (parent := self._parents[at]) != at:
            self._parents[at] = self._parents[parent]
            at = parent
        return at

    def join(self, first: int, second: int) -> None:
        earlier, later = sorted([self.of(first), self.of(second)])
        self._parents[later] = earlier


def _likely_pairs(forms: Sequence[str]) -> Iterator[list[int]]:
    """Texts that share a band. Only neighbours are paired, so a flood of spam costs linear time."""
    signatures = np.empty((len(forms), _HASHES), dtype="<u2")
    for at, form in enumerate(forms):
        signatures[at] = _signature(form)
    for band in signatures.view("<u8").T:
        order = np.argsort(band, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])
        pairs = pairs[band[pairs[:, 0]] == band[pairs[:, 1]]]
        estimates = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).mean(axis=1)
        yield from pairs[estimates >= _CANDIDATE_THRESHOLD].tolist()


def _signature(form: str) -> np.ndarray:
    letters = np.frombuffer(form.ljust(SHINGLE_LENGTH).encode("utf-32-le", "replace"), dtype="<u4")
    shingles = np.zeros(len(letters) - SHINGLE_LENGTH + 1, dtype=np.uint64)
    for offset in range(SHINGLE_LENGTH):
        shingles = (shingles + letters[offset : offset + len(shingles)]) * _MULTIPLIERS[offset]
        shingles ^= shingles >> np.uint64(32)
    minima = np.multiply.outer(shingles, _MULTIPLIERS).min(axis=0)
    return (minima >> np.uint64(24)).astype(np.uint16)  # the top bits of a minimum are mostly zero


def _similarity(first: str, second: str) -> float:
    ours, theirs = _shingles(first), _shingles(second)
    return len(ours & theirs) / len(ours | theirs)


def _shingles(form: str) -> set[str]:
    return {form[at : at + SHINGLE_LENGTH] for at in range(max(1, len(form) - SHINGLE_LENGTH + 1))}
