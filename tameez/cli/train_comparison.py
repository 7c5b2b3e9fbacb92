"""How training from a starting model ends: the new model beside the old."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tameez.cli.terminal import say

if TYPE_CHECKING:
    from tameez.metrics.comparison import Comparison


def say_comparisons(comparisons: Sequence["Comparison"], measure: str, rows: str) -> None:
    """`rows` says what they were measured on."""
    say(f"The starting model -> the new one, on {rows}:")
    for each in comparisons:
        figures = [f"{measure} {each.old:.1f} -> {each.new:.1f}"]
        for name, errors in (("missed", each.missed), ("false alarms", each.false_alarms)):
            figures += [f"{name} {errors[0]:,} -> {errors[1]:,}"] if errors else []
        say(f"  {each.name} ({each.rows:,} posts): {', '.join(figures)}: {each.outcome}")
    better, worse = ([each.name for each in comparisons if each.outcome == to] for to in ("better", "worse"))
    if worse:
        say(f"The new model is worse on {', '.join(worse)}. Keep the starting model, and check the data.")
    elif better:
        say(f"The new model is better on {', '.join(better)}.")
    else:
        say("The new model is no better, as far as these rows show. Keep the starting model, or add rows.")
