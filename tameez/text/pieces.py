"""A sentence as the normalizer reads and writes it: a list of pieces, each one word or one mark."""

from collections.abc import Iterable

from tameez.text import lexicon
from tameez.text.view import Word, view

SENTENCE_ENDS = frozenset(".!?।॥|")


def pieces_of(word: Word) -> list[str]:
    """A tag is one piece, so that it is copied whole. A hashtag with a rude word counts as plain words."""
    pieces = word.text.split()
    if not word.is_tag:
        return pieces
    return pieces[1:] if any(map(lexicon.is_rude, pieces)) else pieces[:1]


def all_pieces(words: Iterable[Word]) -> list[str]:
    return [piece for word in words for piece in pieces_of(word)]


def text_pieces(text: str) -> list[str]:
    return all_pieces(view(text))


def is_wordlike(piece: str) -> bool:
    return piece[0].isalnum()


def with_ending_of(source: list[str], output: list[str]) -> list[str]:
    """`output`, closed by the same marks as `source`: a rewrite has no business changing them."""
    return output[: _ending_start(output)] + source[_ending_start(source) :]


def _ending_start(pieces: list[str]) -> int:
    at = len(pieces)
    while at and not is_wordlike(pieces[at - 1]):
        at -= 1
    return at
