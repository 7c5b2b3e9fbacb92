"""Greedy decoding with the input as the draft ("aggressive decoding": Sun et al., 2021).

A rewrite mostly copies, so one call of the decoder checks many tokens. The draft never changes the output.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

Cache = list[np.ndarray]  # each (heads, tokens, size)
# Tokens and the cache of those before them -> log-probabilities (tokens, vocabulary), the new cache
Step = Callable[[list[int], Cache], tuple[np.ndarray, Cache]]

_FIRST_DRAFT, _DRAFT_AFTER_EDIT = 12, 2  # tokens; a draft that is all accepted is followed by a longer one
_LEAST_BRANCH = np.log(0.1)  # the probability of a token that is worth following, though not the best
_REJOINED = 2  # tokens in common, after which a branch is taken to go on as the best output does


class Branch(NamedTuple):
    log_probability: float  # of this token alone
    before: int  # how many tokens of the best output it follows
    token: int
    total: float  # the log-probability of the output up to and with this token


class Decoded(NamedTuple):
    tokens: list[int]  # without the start and the end
    log_probability: float  # of those that were decoded
    branches: list[Branch]
    cache: Cache


class DraftedSearch:
    """No output has a `barred` token, more than `longest` tokens, or a log-probability under `least`."""

    def __init__(
        self,
        step: Step,
        source: Sequence[int],
        start: Sequence[int],
        end: int,
        longest: int,
        barred: Collection[int] = (),
        least: float = -np.inf,
    ) -> None:
        self._step, self._source, self._start, self._end = step, list(source), list(start), end
        self._longest, self._barred, self._least = longest, list(barred), least

    def outputs(self, cache: Cache, most: int = 1) -> list[tuple[list[int], float]]:
        """Greedy's output, then those that take its likeliest second choices, each with its log-probability.

        There are none if it is hopeless.
        """
        if (best := self._decode([], cache)) is None:
            return []
        found = [(best.tokens, best.log_probability)]
        for _, before, token, total in sorted(best.branches, reverse=True)[: most - 1]:
            if token == self._end:
                found.append((best.tokens[:before], total))
                continue
            cache = _first(best.cache, len(self._start) + before)
            if other := self._decode([*best.tokens[:before], token], cache, best.tokens[before:]):
                found.append((other.tokens, total + other.log_probability))
        return found

    def _decode(self, tokens: list[int], cache: Cache, rejoins: Sequence[int] = ()) -> Decoded | None:
        """Go on from `tokens`, of which the cache holds all but the last."""
        total, branches, given = 0.0, [], len(tokens)
        size = _DRAFT_AFTER_EDIT if tokens else _FIRST_DRAFT
        while len(tokens) <= self._longest:
            draft = self._draft(tokens, min(size, self._longest - len(tokens)))
            rows, cache = self._step([*(tokens[-1:] or self._start), *draft], cache)
            rows = rows[-len(draft) - 1 :]
            if self._barred:
                rows[:, self._barred] = -np.inf
                rows -= np.log(np.exp(rows).sum(1, keepdims=True) + 1e-30)
            for row, drafted in zip(rows, [*draft, None], strict=True):
                token = int(row.argmax())
                branches += [
                    Branch(float(row[each]), len(tokens), each, total + float(row[each]))
                    for each in np.flatnonzero(row >= _LEAST_BRANCH).tolist()
                    if each != token
                ]
                if (total := total + float(row[token])) < self._least:
                    return None
                if token == self._end:
                    return Decoded(tokens, total, branches, cache)
                tokens.append(token)
                if (rest := _rest(rejoins, tokens[given - 1 :])) is not None:
                    return Decoded(tokens + rest, total, [], cache)
                if token != drafted:
                    break
            size = 3 * size if drafted is None else _DRAFT_AFTER_EDIT
            cache = _first(cache, len(self._start) + len(tokens) - 1)
        return None

    def _draft(self, tokens: list[int], size: int) -> list[int]:
        """What follows the place in the source that the output has reached, up to a token that is barred."""
        source, at = self._source, 0
        for token in tokens:
            if is_copy := token in source[at:]:
                at = source.index(token, at) + 1
        if tokens and not is_copy:
            if tokens[-1] in source:  # an earlier token matched too far ahead
                at = len(source) - source[::-1].index(tokens[-1])
            else:  # a new word most often stands for the next one that is barred
                while at < len(source) and source[at] in self._barred:
                    at += 1
        draft = source[at : at + size]
        return draft[: next((at for at, token in enumerate(draft) if token in self._barred), size)]


def _first(cache: Cache, count: int) -> Cache:
    return [each[:, :count] for each in cache]


def _rest(best: Sequence[int], tokens: list[int]) -> list[int] | None:
    """What follows the last of `tokens` in `best`, if they have come to agree."""
    for at in range(_REJOINED, len(best) + 1):
        if best[at - _REJOINED : at] == tokens[-_REJOINED:]:
            return list(best[at:])
    return None
