"""What a run's results add up to."""

from collections import Counter, defaultdict

import regex

from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.review.excerpts import cut
from tameez.review.origin import Origin
from tameez.review.severity import grave_kinds, is_abusive
from tameez.review.shortlist import FrequentItems
from tameez.review.times import Time, Timeline
from tameez.text.entities import LINK

BINS = 20
_MOST_LABELS = 200
_LONGEST_PHRASE = 60
_HASHTAG = regex.compile(rf"{LINK}|(?<![\w&])[#＃](?P<tag>(?=\w*\p{{L}})\w+)", regex.IGNORECASE)


class Tally:
    """Counts that hold no word of any post, and no name."""

    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.grave: Counter[str] = Counter()
        self.scripts: Counter[str] = Counter()
        self.flagged_scripts: Counter[str] = Counter()
        # For each label and bin, the posts without its flag and with it.
        self.histograms: dict[str, list[list[int]]] = defaultdict(lambda: [[0, 0] for _ in range(BINS)])
        self.edit_kinds: Counter[str] = Counter()
        # By what the page's filters choose: status, reason, script, and one flag or "" for any.
        self.groups: Counter[tuple[str, str, str, str]] = Counter()
        self.timeline = Timeline()
        self.reviewed = 0

    def add(self, result: Result, time: Time | None = None) -> None:
        self.statuses[result.status] += 1
        self.scripts[result.script] += 1
        kinds = grave_kinds(result)
        if kinds:
            self.grave.update(kinds)
        if result.reason:
            self.reasons[result.reason] += 1
        if result.flags:
            self.flags.update(result.flags)
            self.flagged_scripts[result.script] += 1
        for label, score in (result.scores or {}).items():
            self.histograms[label][min(int(score * BINS), BINS - 1)][label in result.flags] += 1
        if max(len(self.histograms), len(self.flags)) > _MOST_LABELS:
            raise TameezError(f"The results have over {_MOST_LABELS} labels. Report on one run at a time.")
        for flag in {"", *result.flags, *kinds}:
            self.groups[result.status, result.reason or "", result.script, flag] += 1
        for old, new in _changes(result):
            self.edit_kinds["replaced" if old and new else "removed" if old else "added"] += 1
        if time:
            self.timeline.add(time, is_abusive(result), bool(kinds))


class Rankings:
    """The commonest names and words of the abusive posts. A post counts once for each, but for its edits."""

    def __init__(self) -> None:
        self.targets: FrequentItems[str] = FrequentItems()
        self.authors: FrequentItems[str] = FrequentItems()
        self.hashtags: FrequentItems[str] = FrequentItems()
        self.spans: FrequentItems[str] = FrequentItems()
        self.edits: FrequentItems[tuple[str, str]] = FrequentItems()

    def add(self, result: Result, origin: Origin) -> None:
        text = result.text or ""
        for handle in origin.targets:
            self.targets.add(f"@{handle}")
        if origin.author:
            self.authors.add(origin.author)
        for tag in dict.fromkeys(_phrase(match["tag"]) for match in _HASHTAG.finditer(text) if match["tag"]):
            self.hashtags.add(f"#{tag}")
        for phrase in filter(
            None, dict.fromkeys(_phrase(text[span.start : span.end]) for span in result.spans)
        ):
            self.spans.add(phrase)
        for change in _changes(result):
            self.edits.add(change)


def _changes(result: Result) -> list[tuple[str, str]]:
    """Without masks, and without a capital or a space that was mended after another edit."""
    if result.status == "masked":
        return []
    text = result.text or ""
    pairs = ((_phrase(text[edit.start : edit.end]), _phrase(edit.replacement)) for edit in result.edits)
    return [(old, new) for old, new in pairs if old != new]


def _phrase(text: str) -> str:
    return cut(" ".join(text.lower().split()).strip(" ,"), _LONGEST_PHRASE)
