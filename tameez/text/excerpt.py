"""The part of a long sentence that is worth a large model's time."""

from collections.abc import Sequence

from tameez.text.sentences import PAUSES
from tameez.text.view import Word

LONGEST_WHOLE = 12  # words and marks
_LEAST_CONTEXT, _USUAL_CONTEXT, _MOST_CONTEXT = 2, 4, 6


def excerpt(words: Sequence[Word], marked: Sequence[int]) -> Sequence[Word]:
    """The clauses round the words at `marked`, or a few words on a side where no clause ends nearby."""
    if len(words) <= LONGEST_WHOLE or not marked:
        return words
    first, last = min(marked), max(marked)
    return words[first - _context(words[:first][::-1]) : last + 1 + _context(words[last + 1 :])]


def _context(outwards: Sequence[Word]) -> int:
    for count in range(_LEAST_CONTEXT, min(len(outwards), _MOST_CONTEXT + 1)):
        if outwards[count].text in PAUSES:
            return count
    return len(outwards) if len(outwards) <= _MOST_CONTEXT else _USUAL_CONTEXT
