"""Putting pieces of text in the order in which a person reads them."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

# In line heights. Boxes are drawn loosely, so those of neighbouring lines overlap a little.
_SLACK = 0.3
_PANEL_GAP = 1.5


class Piece(NamedTuple):
    """A line, or a part of one, with the engine's confidence in it from 0 to 1, or -1 if it failed."""

    text: str
    confidence: float
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


def lines_in_order(pieces: Sequence[Piece]) -> list[str]:
    """Rows of panels from the top, panels from the left, and each panel's lines from the top."""
    if not pieces:
        return []
    rows = _rows(pieces)
    if len(rows) == 1:
        return [" ".join(piece.text for piece in sorted(pieces, key=lambda piece: piece.left))]
    gap = _PANEL_GAP * median(piece.height for piece in pieces)
    for parts in (_runs(pieces, lambda piece: (piece.top, piece.bottom + gap)), _columns(pieces)):
        if len(parts) > 1:
            return [line for part in parts for line in lines_in_order(part)]
    # A heading across two panels hides the gap between them, which shows again in the rows below it.
    blocks = [rows[0]]
    for row in rows[1:]:
        if len(_columns(blocks[-1] + row)) > 1:
            blocks[-1] = blocks[-1] + row
        else:
            blocks.append(row)
    return [line for block in blocks for line in lines_in_order(block)]


def _rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """A piece joins a row if its middle is near that of the row's first, so tall neighbours chain no rows."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        first = rows[-1][0] if rows else piece
        apart = (piece.top + piece.bottom - first.top - first.bottom) / 2
        if rows and apart < min(piece.height, first.height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def _columns(pieces: Sequence[Piece]) -> list[list[Piece]]:
    return _runs(pieces, lambda piece: (piece.left, piece.right - _SLACK * piece.height))


def _runs(pieces: Sequence[Piece], span: Callable[[Piece], tuple[float, float]]) -> list[list[Piece]]:
    """Groups whose spans overlap, in order."""
    runs: list[list[Piece]] = []
    reach = float("-inf")
    for piece in sorted(pieces, key=span):
        start, end = span(piece)
        if start > reach:
            runs.append([])
        runs[-1].append(piece)
        reach = max(reach, end)
    return runs
