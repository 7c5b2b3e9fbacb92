"""The abusive parts of a post."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]`, in code points, is abuse of the kind that `label` names."""

    start: int
    end: int
    label: str
