"""The second step: which flagged posts may be rewritten, from their flags and spans alone."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tameez.pipeline.result import Status, WithheldReason
from tameez.text.spans import Span


class Rule(NamedTuple):
    label: str
    reason: WithheldReason
    unless_only_rude_wording: bool = False


# A politer wording of a harmful message only launders it. The first rule that applies gives the reason.
RULES = (
    Rule("threat", "threat"),
    Rule("sexual", "sexual"),
    Rule("hate", "identity_attack"),  # even in one rude word: that is a slur aimed at a group
    Rule("sexist", "identity_attack", unless_only_rude_wording=True),
)


class Decision(NamedTuple):
    status: Status  # `flagged` goes on to the rewriters
    reason: WithheldReason | None = None


def decide(flags: Collection[str], spans: Sequence[Span]) -> Decision:
    for rule in RULES:
        if rule.label in flags and not (
            rule.unless_only_rude_wording and _is_only_rude_wording(rule.label, spans)
        ):
            return Decision("withheld", rule.reason)
    return Decision("flagged" if flags else "clean")


def _is_only_rude_wording(label: str, spans: Sequence[Span]) -> bool:
    """Whether the label has spans, and each lies within an `offensive` one."""
    own = [span for span in spans if span.label == label]
    rude = [span for span in spans if span.label == "offensive"]
    return bool(own) and all(
        any(outer.start <= span.start and span.end <= outer.end for outer in rude) for span in own
    )
