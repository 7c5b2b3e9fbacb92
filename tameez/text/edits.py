"""Edits to a text, by position."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `replacement` in place of `text[start:end]`. Positions count code points."""

    start: int
    end: int
    replacement: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that are in order and do not overlap."""
    pieces = []
    position = 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*pieces, text[position:]])


def edited_part(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """`text[start:end]` after edits inside it, whose positions are in the whole of `text`."""
    moved = (Edit(edit.start - start, edit.end - start, edit.replacement) for edit in edits)
    return apply_edits(text[start:end], moved)


def without_overlaps(edits: list[Edit]) -> list[Edit]:
    """Neighbouring deletions may both claim the space between them."""
    kept: list[Edit] = []
    for edit in edits:
        start = max(edit.start, kept[-1].end if kept else 0)
        kept.append(Edit(start, max(start, edit.end), edit.replacement))
    return [edit for edit in kept if edit.start < edit.end or edit.replacement]


def composed(text: str, first: list[Edit], second: list[Edit]) -> list[Edit]:
    """Edits of `text` that do as `first` and then `second`, whose positions are in what `first` gives."""
    if not (first and second):
        return first or second
    # Each character on the way, with its position in `text` if it came from there.
    cells: list[tuple[int | None, str]] = list(enumerate(text))
    for edit in (*reversed(first), *reversed(second)):
        cells[edit.start : edit.end] = [(None, character) for character in edit.replacement]
    edits, position, added = [], 0, ""
    for origin, character in [*cells, (len(text), "")]:
        if origin is None:
            added += character
            continue
        if origin > position or added:
            edits.append(Edit(position, origin, added))
        position, added = origin + 1, ""
    return edits
