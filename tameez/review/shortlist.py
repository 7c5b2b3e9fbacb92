"""The first few of a long stream, in little memory."""

import math
from dataclasses import replace
from typing import Generic, TypeVar

from tameez.pipeline.result import Result

Key = TypeVar("Key")


class Shortlist(Generic[Key]):
    """Keeps the `size` results of lowest rank, and only one for each key."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: dict[Key, tuple[float, Result]] = {}
        self._bar = math.inf

    def wants(self, rank: float) -> bool:
        """Ask this first: most of a long stream is turned away here, before a key is worked out."""
        return rank < self._bar

    def add(self, key: Key, rank: float, result: Result) -> None:
        if key not in self._entries or rank < self._entries[key][0]:
            self._entries[key] = rank, result
        if len(self._entries) > 1.5 * self._size:
            self._prune()

    def results(self) -> dict[Key, Result]:
        """Lowest rank first."""
        self._prune()
        return {key: result for key, (_, result) in self._entries.items()}

    def lowest_rank(self) -> float:
        return min((rank for rank, _ in self._entries.values()), default=math.inf)

    def _prune(self) -> None:
        ranked = sorted(self._entries.items(), key=lambda entry: entry[1][0])[: self._size]
        self._entries = dict(ranked)
        if len(ranked) == self._size:
            self._bar = ranked[-1][1][0]


def shortened(result: Result, length: int) -> Result:
    """With the text and the output cut, and without the edits past the cut."""
    if max(len(result.text or ""), len(result.output or "")) <= length:
        return result
    edits = [edit for edit in result.edits if edit.end <= length]
    return replace(result, text=cut(result.text, length), output=cut(result.output, length), edits=edits)


def cut(text: str | None, length: int) -> str | None:
    return f"{text[:length]} […]" if text and len(text) > length else text
