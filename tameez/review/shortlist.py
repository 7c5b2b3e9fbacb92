"""The top entries of a long stream, in bounded memory."""

import math
from collections import Counter
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Shortlist(Generic[Key, Value]):
    """Keeps the `size` values of lowest rank, and only one for each key."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: dict[Key, tuple[float, Value]] = {}
        self._cutoff = math.inf

    def wants(self, rank: float) -> bool:
        """Ask this first: it rejects most of a long stream before a key or a value is computed."""
        return rank < self._cutoff

    def add(self, key: Key, rank: float, value: Value) -> None:
        if key not in self._entries or rank < self._entries[key][0]:
            self._entries[key] = rank, value
        if len(self._entries) > 1.5 * self._size:
            self._prune()

    def entries(self) -> dict[Key, Value]:
        """Lowest rank first."""
        self._prune()
        return {key: value for key, (_, value) in self._entries.items()}

    def lowest_rank(self) -> float:
        return min((rank for rank, _ in self._entries.values()), default=math.inf)

    def _prune(self) -> None:
        ranked = sorted(self._entries.items(), key=lambda entry: entry[1][0])[: self._size]
        self._entries = dict(ranked)
        if len(ranked) == self._size:
            self._cutoff = ranked[-1][1][0]


class FrequentItems(Generic[Key]):
    """Counts keys. Past `capacity` different ones it drops the rarer half, and counts become lower bounds."""

    def __init__(self, capacity: int = 20_000) -> None:
        self.counts: Counter[Key] = Counter()
        self.is_exact = True
        self._capacity = capacity

    def add(self, key: Key) -> None:
        self.counts[key] += 1
        if len(self.counts) > self._capacity:
            # Ties go to the newer key, or one that becomes common late in the stream could never get in.
            ranked = sorted(self.counts.items(), key=lambda entry: entry[1])
            self.counts = Counter(dict(ranked[self._capacity // 2 :]))
            self.is_exact = False
