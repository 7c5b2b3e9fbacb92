"""Which posts a person should read first: threats, then the least certain rewrites and flags."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from tameez.pipeline.result import Result
from tameez.review.excerpts import excerpt
from tameez.review.keys import post_digest
from tameez.review.severity import grave_kinds, is_abusive
from tameez.review.shortlist import Shortlist

BORDERLINE = 0.1  # from a threshold
LONGEST_ON_A_SHEET = 5000


class Queued(NamedTuple):
    """`priority` says why the post is on the sheet, and `post` is its `post_digest`."""

    priority: str
    post: str
    result: Result


class Triage:
    """Results may come without their thresholds. So for each label this keeps the lowest scores that were
    flagged and the highest that were not: the nearest to the threshold are among them, wherever it lies.
    """

    def __init__(self, size: int) -> None:
        self.grave_count = 0
        self.omits_grave = False  # known once `queue` has been called
        self._size = size
        self._grave: Shortlist[str, Result] = Shortlist(size + 1)
        self._rewrites: Shortlist[str, Result] = Shortlist(size)
        self._sides: dict[tuple[str, bool], Shortlist[str, Result]] = defaultdict(partial(Shortlist, size))

    def add(self, result: Result) -> None:
        if not result.text:
            return
        scores = result.scores or {}
        offers = []
        for label, score in scores.items():
            is_flagged = label in result.flags
            offers.append((self._sides[label, is_flagged], score if is_flagged else -score))
        if kinds := grave_kinds(result):
            self.grave_count += 1
            offers.append((self._grave, 2 * (kinds[0] != "threat") - scores.get(kinds[0], 0)))
        elif result.edits:
            # The more of a post a rewrite changes, the likelier it is to have lost the meaning.
            changed = sum(max(edit.end - edit.start, len(edit.replacement)) for edit in result.edits)
            offers.append((self._rewrites, -changed / len(result.text)))
        if offers := [(shortlist, rank) for shortlist, rank in offers if shortlist.wants(rank)]:
            post, shown = post_digest(result.text), excerpt(result, LONGEST_ON_A_SHEET)
            for shortlist, rank in offers:
                shortlist.add(post, rank, shown)

    def queue(self, thresholds: Mapping[str, float]) -> list[Queued]:
        """The posts in the order to read them."""
        cuts = {label: thresholds.get(label, self._likely_threshold(label)) for label, _ in list(self._sides)}

        def margin(result: Result) -> float:
            return min(abs(score - cuts[label]) for label, score in (result.scores or {}).items())

        grave_results = self._grave.entries()
        grave = [Queued("threat", *entry) for entry in grave_results.items()]
        rewrites = [Queued("rewrite", *entry) for entry in self._rewrites.entries().items()]
        scored = [entry for side in self._sides.values() for entry in side.entries().items()]
        scored.sort(key=lambda entry: margin(entry[1]))
        borderline = [
            Queued("borderline", post, result) for post, result in scored if margin(result) <= BORDERLINE
        ]
        others = [Queued("other", post, result) for post, result in scored if margin(result) > BORDERLINE]
        others.sort(key=lambda each: not is_abusive(each.result))

        # A large run has threats enough to fill any sheet, and no model learns from threats alone.
        worst, rest = grave[: (self._size + 1) // 2], grave[(self._size + 1) // 2 :]
        chosen: dict[str, Queued] = {}
        for priority, post, result in chain(worst, _alternating(rewrites, borderline), rest, others):
            if len(chosen) < self._size and post not in chosen:
                result = grave_results.get(post, result)
                chosen[post] = Queued(next(iter(grave_kinds(result)), priority), post, result)
        self.omits_grave = not grave_results.keys() <= chosen.keys()
        return sorted(
            chosen.values(), key=lambda each: (each.priority != "threat", each.priority != "sexual")
        )

    def _likely_threshold(self, label: str) -> float:
        """The value nearest to a half that fits the flags."""
        lowest_flagged = self._sides[label, True].lowest_rank()
        highest_unflagged = -self._sides[label, False].lowest_rank()
        return min(max(0.5, highest_unflagged), lowest_flagged)


def _alternating(first: Iterable[Queued], second: Iterable[Queued]) -> Iterable[Queued]:
    return filter(None, chain.from_iterable(zip_longest(first, second)))
