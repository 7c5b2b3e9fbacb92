"""Whether a reading covers an image's writing, and if not, why."""

from collections.abc import Sequence
from typing import Literal

from tameez.multimodal.ocr.order import Piece

Illegibility = Literal["unreadable", "unsupported_script"]

_MAX_DOUBTFUL_SHARE = 0.25  # by area, so that a watermark counts for little and a punchline for much
_MIN_ASPECT_RATIO = 2  # engines take many a pattern for a letter or two
_SMALL_PRINT = 16  # pixels of line height, under which any script is misread
_UNKNOWN_SCRIPT_CONFIDENCE = 0.55  # an engine is surer than this even of garbled letters that it knows


def illegibility(confident: Sequence[Piece], doubtful: Sequence[Piece]) -> Illegibility | None:
    if any(piece.confidence < 0 for piece in doubtful):
        return "unreadable"
    writing = [piece for piece in doubtful if _length(piece) >= _MIN_ASPECT_RATIO * _size(piece)]
    area = sum(map(_area, writing))
    if area <= _MAX_DOUBTFUL_SHARE * (area + sum(map(_area, confident))):
        return None
    confidence = sum(_area(piece) * piece.confidence for piece in writing) / area
    is_small = area / sum(map(_length, writing)) < _SMALL_PRINT
    return "unreadable" if is_small or confidence >= _UNKNOWN_SCRIPT_CONFIDENCE else "unsupported_script"


def _area(piece: Piece) -> float:
    return piece.width * piece.height


def _length(piece: Piece) -> float:
    return max(piece.width, piece.height)


def _size(piece: Piece) -> float:
    return min(piece.width, piece.height)
