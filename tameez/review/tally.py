"""What a run's results add up to."""

from collections import Counter, defaultdict

from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.review.shortlist import cut

BINS = 20
_MOST_LABELS = 200
_MOST_EDITS_HELD = 50_000
_LONGEST_EDIT = 60


class Tally:
    """Counts alone. Of these, only `edits` holds words of the posts."""

    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.scripts: Counter[str] = Counter()
        self.flagged_scripts: Counter[str] = Counter()
        # For each label and bin, the posts without its flag and with it.
        self.histograms: dict[str, list[list[int]]] = defaultdict(lambda: [[0, 0] for _ in range(BINS)])
        self.edit_kinds: Counter[str] = Counter()
        self.edits: Counter[tuple[str, str]] = Counter()
        self.edits_are_exact = True

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.scripts[result.script] += 1
        if result.reason:
            self.reasons[result.reason] += 1
        if result.flags:
            self.flags.update(result.flags)
            self.flagged_scripts[result.script] += 1
        for label, score in (result.scores or {}).items():
            self.histograms[label][min(int(score * BINS), BINS - 1)][label in result.flags] += 1
        if max(len(self.histograms), len(self.flags)) > _MOST_LABELS:
            raise TameezError(f"The results have over {_MOST_LABELS} labels. Report on one run at a time.")
        for edit in result.edits:
            self._add_edit(_words((result.text or "")[edit.start : edit.end]), _words(edit.replacement))

    def _add_edit(self, old: str, new: str) -> None:
        if old == new:  # a capital or a space, mended after another edit
            return
        self.edit_kinds["replaced" if old and new else "removed" if old else "added"] += 1
        self.edits[old, new] += 1
        if len(self.edits) > _MOST_EDITS_HELD:
            self.edits = Counter(dict(self.edits.most_common(_MOST_EDITS_HELD // 2)))
            self.edits_are_exact = False


def _words(text: str) -> str:
    return cut(" ".join(text.lower().split()).strip(" ,"), _LONGEST_EDIT) or ""
