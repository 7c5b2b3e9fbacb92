"""The report's page."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args

from tameez.pipeline.result import Result, Status
from tameez.review.rendering import render_page
from tameez.review.sample import POSTS_OF_A_STATUS
from tameez.review.tally import BINS, Tally

_EDITS_SHOWN = 12
_MODELS = ("classifier", "normalizer", "memes")


class Private(NamedTuple):
    """Whatever holds words of the posts or leads to them. A page to publish is made without it."""

    title: str
    models: dict[str, str]
    edits: list[tuple[tuple[str, str], int]]
    posts: Sequence[Result]


def private_part(title: str, models: dict[str, Any], tally: Tally, posts: Sequence[Result]) -> Private:
    names = {kind: model["name"] for kind, model in models.items() if kind in _MODELS}
    return Private(title, names, tally.edits.most_common(_EDITS_SHOWN), posts)


def report_page(tally: Tally, thresholds: dict[str, float], broken: int, private: Private | None) -> str:
    return render_page(
        "tameez.review",
        "report",
        total=tally.statuses.total(),
        statuses={status: tally.statuses[status] for status in get_args(Status) if tally.statuses[status]},
        reason_counts=tally.reasons.most_common(),
        flags={label: tally.flags[label] for label in [*tally.histograms, *tally.flags]},
        scripts=[(name, count, tally.flagged_scripts[name]) for name, count in tally.scripts.most_common()],
        histograms={label: _histogram(bins) for label, bins in tally.histograms.items()},
        edit_kinds=tally.edit_kinds.most_common(),
        edits_are_exact=tally.edits_are_exact,
        thresholds=thresholds,
        broken=broken,
        private=private,
        posts_of_a_status=POSTS_OF_A_STATUS,
        pieces=_pieces,
    )


def _histogram(bins: list[list[int]]) -> dict[str, Any]:
    """Heights are logarithmic: nearly all posts fall in the first bin, and the rest are what matters."""
    top = 10 ** max(1, math.ceil(math.log10(max(map(sum, bins)))))

    def height(count: int) -> float:
        return round(100 * math.log1p(count) / math.log1p(top), 1)

    return {
        "ticks": [(10**power, height(10**power)) for power in range(round(math.log10(top)), 0, -1)][::-1],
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
