"""Which posts a person should read first: threats, and then those that the model was least sure of."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from tameez.pipeline.result import Result
from tameez.review.shortlist import Shortlist, shortened
from tameez.text.fingerprint import fingerprint

BORDERLINE = 0.1  # from a threshold
_LONGEST_KEPT = 5000


class Triage:
    """Results may come without their thresholds. So for each label this keeps the lowest scores that were
    flagged and the highest that were not: the nearest to the threshold are among them, wherever it lies.
    """

    def __init__(self, size: int) -> None:
        self.threat_count = 0
        self.lacks_threats = False  # known once `queue` has been called
        self._size = size
        self._threats: Shortlist[str] = Shortlist(size + 1)
        self._sides: dict[tuple[str, bool], Shortlist[str]] = defaultdict(partial(Shortlist, size))

    def add(self, result: Result) -> None:
        if not result.text:
            return
        scores = result.scores or {}
        offers = []
        for label, score in scores.items():
            is_flagged = label in result.flags
            offers.append((self._sides[label, is_flagged], score if is_flagged else -score))
        if _is_threat(result):
            self.threat_count += 1
            offers.append((self._threats, -scores.get("threat", 0)))
        if offers := [(shortlist, rank) for shortlist, rank in offers if shortlist.wants(rank)]:
            kept = shortened(result, _LONGEST_KEPT)
            key = fingerprint(kept.text or "") or result.text[:_LONGEST_KEPT]  # as training tells duplicates
            for shortlist, rank in offers:
                shortlist.add(key, rank, kept)

    def queue(self, thresholds: Mapping[str, float]) -> list[tuple[str, Result]]:
        """The posts in the order to read them, each after the word that says why it is there."""
        cuts = {label: thresholds.get(label, self._likely_threshold(label)) for label, _ in list(self._sides)}

        def margin(result: Result) -> float:
            return min(abs(score - cuts[label]) for label, score in (result.scores or {}).items())

        def priority(result: Result) -> str:
            return (
                "threat" if _is_threat(result) else "borderline" if margin(result) <= BORDERLINE else "other"
            )

        threats = self._threats.results()
        others = [entry for side in self._sides.values() for entry in side.results().items()]
        others.sort(key=lambda entry: margin(entry[1]))
        # A large run has threats enough to fill any sheet, and no model learns from threats alone.
        worst = list(threats.items())[: (self._size + 1) // 2]
        chosen: dict[str, Result] = {}
        for key, result in [*worst, *others, *threats.items()]:
            if len(chosen) < self._size:
                chosen.setdefault(key, threats.get(key, result))
        self.lacks_threats = not threats.keys() <= chosen.keys()
        return [(priority(each), each) for each in sorted(chosen.values(), key=_is_threat, reverse=True)]

    def _likely_threshold(self, label: str) -> float:
        """The value nearest to a half that fits the flags."""
        lowest_flagged = self._sides[label, True].lowest_rank()
        highest_unflagged = -self._sides[label, False].lowest_rank()
        return min(max(0.5, highest_unflagged), lowest_flagged)


def _is_threat(result: Result) -> bool:
    return "threat" in result.flags or result.reason == "threat"
