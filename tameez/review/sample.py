"""The posts that the page shows."""

import random
from collections import defaultdict

from tameez.pipeline.result import Result
from tameez.review.shortlist import Shortlist, shortened

POSTS_OF_A_STATUS = 200
_LONGEST_SHOWN = 1000


class Sample:
    """As many random posts of each status, or the clean ones would crowd out the rest."""

    def __init__(self) -> None:
        self._chance = random.Random(0)
        self._shortlists: dict[str, Shortlist[int]] = defaultdict(lambda: Shortlist(POSTS_OF_A_STATUS))
        self._position = 0

    def add(self, result: Result) -> None:
        self._position += 1
        shortlist, rank = self._shortlists[result.status], self._chance.random()
        if shortlist.wants(rank):
            shortlist.add(self._position, rank, shortened(result, _LONGEST_SHOWN))

    def results(self) -> list[Result]:
        """In input order."""
        chosen = {at: result for each in self._shortlists.values() for at, result in each.results().items()}
        return [chosen[at] for at in sorted(chosen)]
