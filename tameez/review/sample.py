"""The posts that the page lists."""

import random
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from tameez.batch.stored import StoredResult
from tameez.pipeline.result import Result
from tameez.review.excerpts import excerpt
from tameez.review.origin import Origin, origin_of
from tameez.review.severity import GRAVE, grave_kinds
from tameez.review.shortlist import Shortlist

GRAVE_LIMIT = 1000
GROUP_LIMIT = 200
_LONGEST_SHOWN = 1000


class Listed(NamedTuple):
    result: Result
    origin: Origin
    reviewed: bool


class Sample:
    """The highest-scoring threats and sexual abuse, and random posts of every other status and reason."""

    def __init__(self) -> None:
        self._rng = random.Random(0)
        self._grave: dict[str, Shortlist[int, Listed]] = {kind: Shortlist(GRAVE_LIMIT) for kind in GRAVE}
        self._groups: dict[object, Shortlist[int, Listed]] = defaultdict(lambda: Shortlist(GROUP_LIMIT))
        self._position = 0

    def add(self, stored: StoredResult) -> None:
        self._position += 1
        result = stored.result
        offers = [(self._grave[kind], -(result.scores or {}).get(kind, 0)) for kind in grave_kinds(result)]
        for shortlist, rank in offers or [(self._groups[result.status, result.reason], self._rng.random())]:
            if shortlist.wants(rank):
                origin = replace(origin_of(result, stored.meta), targets=[])
                shortlist.add(
                    self._position, rank, Listed(excerpt(result, _LONGEST_SHOWN), origin, stored.reviewed)
                )

    def posts(self) -> list[Listed]:
        """Threats, then sexual abuse, each by score; then the rest in input order."""
        grave = {at: post for each in self._grave.values() for at, post in each.entries().items()}
        others = {at: post for each in self._groups.values() for at, post in each.entries().items()}
        return [*grave.values(), *(others[at] for at in sorted(others))]
