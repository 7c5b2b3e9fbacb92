"""The statistics as a picture."""

import warnings
from pathlib import Path
from typing import Literal

from tameez.corpora.prepare.statistics import KEPT_FATES, Statistics
from tameez.errors import needs_extra
from tameez.text.romanise import romanise

_PANELS: dict[Literal["label", "script"], str] = {"label": "By class", "script": "By script"}
_KEPT_COLOURS = {"train": "#08519c", "dev": "#4292c6", "test": "#9ecae1"}
_DROPPED_COLOURS = ("#fdd0a2", "#fd8d3c", "#a63603", "#d9d9d9", "#969696", "#525252", "#bcbddc", "#756bb1")


def draw(statistics: Statistics, path: Path) -> None:
    with needs_extra("train"):
        from matplotlib.figure import Figure

    tables = {title: statistics.table(by) for by, title in _PANELS.items()}
    bars = [len(next(iter(table.values()))) for table in tables.values()]
    figure = Figure(figsize=(9, 2 + 0.4 * sum(bars)), layout="constrained")
    panels = figure.subplots(2, sharex=True, height_ratios=bars)
    for axes, (title, table) in zip(panels, tables.items(), strict=True):
        names = list(next(iter(table.values())))
        ends = [0] * len(names)
        dropped_colours = iter(_DROPPED_COLOURS)
        for fate, counts in table.items():
            colour = _KEPT_COLOURS.get(fate) or next(dropped_colours)
            name = fate if fate in KEPT_FATES else f"dropped: {fate.replace('_', ' ')}"
            drawn = axes.barh(range(len(names)), list(counts.values()), left=ends, color=colour, label=name)
            ends = [end + count for end, count in zip(ends, counts.values(), strict=True)]
        axes.bar_label(drawn, [f"{end:,}" for end in ends], padding=3)
        # matplotlib's font has no Devanagari, and it reads $...$ as mathematics.
        axes.set_yticks(range(len(names)), [romanise(name)[:30] for name in names], parse_math=False)
        axes.invert_yaxis()
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("posts")
    figure.suptitle(f"{statistics.kept:,} of {statistics.read:,} posts kept")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=130)
