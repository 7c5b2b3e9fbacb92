"""The abusive parts of a post."""

from collections.abc import Iterable
from dataclasses import dataclass

from tameez.text.edits import Edit

MASK = "****"  # of one length, so that it gives no hint of the word


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]`, in code points, is abuse of the kind that `label` names."""

    start: int
    end: int
    label: str

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def masking_edits(text: str, spans: Iterable[Span]) -> list[Edit]:
    """Edits that blank the spans. Those that overlap, or have only spaces between them, share one mask."""
    edits: list[Edit] = []
    for span in sorted(spans, key=lambda span: span.start):
        if edits and not text[edits[-1].end : span.start].strip(" "):
            edits[-1] = Edit(edits[-1].start, max(edits[-1].end, span.end), MASK)
        else:
            edits.append(Edit(span.start, span.end, MASK))
    return edits
