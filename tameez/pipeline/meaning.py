"""Checks that a rewritten sentence still says what the original did, and says it in real words."""

from collections import Counter
from collections.abc import Iterable, Set

import regex

from tameez.pipeline.grammar import is_broken_by_rewriting
from tameez.text import lexicon
from tameez.text.entities import BARE_LINK, LINK
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.scripts import script_of
from tameez.text.view import Word

_NEGATIONS = frozenset(
    """
    not t no never nothing nobody none neither nor cannot nahi nahin nhi nai nahee mat नहीं नही मत न
    """.split()
)
# The normalizer learnt "not good" for an insult, and can lose the "not".
_PRAISE = frozenset(
    "good great nice smart wise kind honest intelligent sensible accha achha अच्छा अच्छे".split()
)
_ANY_LINK = regex.compile(f"{LINK}|{BARE_LINK}", regex.IGNORECASE)
_MOST_WORDS_LOST = 5
_MOST_WORDS_ADDED = 6


def fault(
    text: str, words: list[Word], after: list[str], known_words: Set[str], unlisted: Set[str] = frozenset()
) -> str | None:
    """Why the pieces `after` cannot stand for the sentence `words` of `text`, or None if they can.

    `unlisted` are rude words that the lexicon lacks.
    """
    before = all_pieces(words)
    lost, added = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if any(map(lexicon.is_rude, after)) or any(piece in lexicon.terms() for piece in added):
        return "rude"
    if any(is_wordlike(piece) and piece not in known_words and piece not in before for piece in added):
        return "misspelling"
    if _scripts(added) - _scripts(before):
        return "script"
    if any(character.isdigit() for piece in (*lost, *added) for character in piece):
        return "number"
    if (lost.keys() - unlisted) & _names(text, words):
        return "name"
    if not _negation_holds(before, after):
        return "negation"
    if added.keys() & _PRAISE and not added.keys() & _NEGATIONS:
        return "reversed"
    innocent = sum(map(_is_innocent, before))
    if (
        words_lost(before, after, unlisted) > min(_MOST_WORDS_LOST, max(2, 0.4 * innocent))
        or _count(added) > _MOST_WORDS_ADDED
    ):
        return "too different"
    return "broken" if is_broken_by_rewriting(before, after) else None


def keeps_links(text: str, output: str) -> bool:
    """Whether every link is as it was, with no word cut out of it or run into it."""
    return _ANY_LINK.findall(text) == _ANY_LINK.findall(output)


def words_lost(before: list[str], after: list[str], unlisted: Set[str]) -> int:
    """How many words that were no offence are gone."""
    lost = Counter(before) - Counter(after)
    return sum(count for piece, count in lost.items() if _is_innocent(piece) and piece not in unlisted)


def _scripts(pieces: Iterable[str]) -> set[str]:
    return {script_of(piece) for piece in pieces if piece[0].isalpha()}


def _count(pieces: Counter[str]) -> int:
    return sum(count for piece, count in pieces.items() if is_wordlike(piece))


def _is_innocent(piece: str) -> bool:
    return is_wordlike(piece) and piece not in lexicon.terms()


def _names(text: str, words: list[Word]) -> set[str]:
    """Words with a capital inside a sentence, unless so many have one that it means nothing."""
    inner = [word for word in words if is_wordlike(word.text)][1:]
    stems = [word.text.split()[0] for word in inner if any(map(str.isupper, text[word.start : word.end]))]
    capitalised = [stem for stem in stems if len(stem) > 1]
    return set(filter(_is_innocent, capitalised)) if len(capitalised) <= max(2, len(inner) / 2) else set()


def _negation_holds(before: list[str], after: list[str]) -> bool:
    """None is lost. One may come in, as in "not wise" for "stupid", but never on top of another."""
    had, has = (sum(piece in _NEGATIONS for piece in pieces) for pieces in (before, after))
    return has == had or (had, has) == (0, 1)
