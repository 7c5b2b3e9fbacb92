"""The report's page."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args

from tameez.pipeline.result import Result, Status
from tameez.review.rendering import render_page
from tameez.review.sample import GRAVE_LIMIT, GROUP_LIMIT, Listed
from tameez.review.severity import GRAVE, grave_kinds
from tameez.review.tally import BINS, Rankings, Tally
from tameez.review.times import Timeline

_RANKS_SHOWN = 10
_MODELS = ("classifier", "normalizer", "rewriter", "memes")
_MEANINGS = {
    "clean": "No abuse was found.",
    "flagged": "Abuse was found. No rewrite was asked for.",
    "rewritten": "Abusive, and reworded to be civil.",
    "masked": "Abusive, with those words blanked.",
    "withheld": "Abusive, with no version fit to publish.",
    "skipped": "Not read, so it may be abusive.",
}


class Private(NamedTuple):
    """Whatever holds names or words of the posts, or leads to them. A page to publish is made without it."""

    title: str
    models: dict[str, Any]
    rankings: Rankings
    posts: Sequence[Listed]
    escalation: str | None


def report_page(tally: Tally, thresholds: dict[str, float], broken: int, private: Private | None) -> str:
    return render_page(
        "tameez.review",
        "report",
        total=tally.statuses.total(),
        reviewed=tally.reviewed,
        statuses={status: tally.statuses[status] for status in get_args(Status) if tally.statuses[status]},
        meanings=_MEANINGS,
        reason_counts=tally.reasons.most_common(),
        flags={label: tally.flags[label] for label in [*tally.histograms, *tally.flags]},
        grave={kind: tally.grave[kind] for kind in GRAVE if tally.grave[kind]},
        scripts=[(name, count, tally.flagged_scripts[name]) for name, count in tally.scripts.most_common()],
        groups=sorted([*group, count] for group, count in tally.groups.items()),
        timeline=_timeline(tally.timeline),
        histograms={label: _histogram(bins) for label, bins in tally.histograms.items()},
        edit_kinds=tally.edit_kinds.most_common(),
        thresholds=thresholds,
        broken=broken,
        private=private,
        model_kinds=_MODELS,
        ranks_shown=_RANKS_SHOWN,
        grave_limit=GRAVE_LIMIT,
        group_limit=GROUP_LIMIT,
        grave_kinds=grave_kinds,
        pieces=_pieces,
        marked_spans=_marked_spans,
    )


def _timeline(timeline: Timeline) -> dict[str, Any] | None:
    unit, periods = timeline.periods()
    if len(periods) < 2:
        return None
    most = max(1, *(period.abusive for period in periods))
    step = 2 * 10 ** max(0, int(math.log10(most)) - 1)  # even, so that the middle tick is a whole number
    return {
        "unit": unit,
        "periods": periods,
        "top": math.ceil(most / step) * step,
        "dated": sum(period.posts for period in periods),
        "is_ambiguous": timeline.is_ambiguous,
    }


def _histogram(bins: list[list[int]]) -> dict[str, Any]:
    """Heights are logarithmic: nearly all posts fall in the first bin, and the rest are what matters."""
    top = 10 ** max(1, math.ceil(math.log10(max(map(sum, bins)))))

    def height(count: int) -> float:
        return round(100 * math.log1p(count) / math.log1p(top), 1)

    return {
        "ticks": [(10**power, height(10**power)) for power in range(1, round(math.log10(top)) + 1)],
        "bars": [
            {
                "range": f"{at / BINS:.2f} to {(at + 1) / BINS:.2f}",
                "count": unflagged + flagged,
                "flagged": flagged,
                "height": height(unflagged + flagged),
            }
            for at, (unflagged, flagged) in enumerate(bins)
        ],
    }


def _pieces(result: Result) -> Iterator[tuple[str, str, str]]:
    """The text as what stayed, what an edit then took out, and what it put in."""
    text, position = result.text or "", 0
    for edit in result.edits:
        yield text[position : edit.start], text[edit.start : edit.end], edit.replacement
        position = edit.end
    yield text[position:], "", ""


def _marked_spans(result: Result) -> Iterator[tuple[str, str]]:
    """The text as what comes before a span, and the span. Spans of different labels may overlap."""
    text, position = result.text or "", 0
    for span in sorted(result.spans, key=lambda span: span.start):
        start, end = max(position, span.start), max(position, span.start, span.end)
        yield text[position:start], text[start:end]
        position = end
    yield text[position:], ""
