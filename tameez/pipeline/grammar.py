"""The ways in which taking words out of a sentence breaks it. Each check is given lists of pieces."""

from itertools import pairwise

from tameez.text import lexicon
from tameez.text.pieces import is_wordlike

_PAUSE = "."
_NEEDS_A_NOUN = frozenset("a an the your my our their every".split())
_NEEDS_AN_OBJECT = frozenset("of to with from into by as such very".split())
_NO_NOUN = frozenset(
    f"{_PAUSE} and but or of to with from into by for about at is are was were did has".split()
)
_NO_NOUN_EITHER = frozenset(
    "i you he she it we they me him them this that who the a an my your in on out up".split()
)
_POSTPOSITIONS = frozenset("ka ke ki k ko ne se का के की को ने से".split())
_CLITICS = frozenset("s t m d re ve ll".split())


def is_broken_by_rewriting(before: list[str], after: list[str]) -> bool:
    bare = [piece for piece in before if piece not in lexicon.terms() or piece in after]
    return bool(
        _stumbles(after) - _stumbles(before)
        or _stranded_postpositions(before, bare) & _joins(after)
        or _breaks_a_possessive(before, after)
    )


def is_broken_by_deleting(before: list[str], kept: list[str]) -> bool:
    return bool(_stumbles(kept) - _stumbles(before) or _stranded_postpositions(before, kept))


def _stranded_postpositions(before: list[str], kept: list[str]) -> set[tuple[str, str]]:
    """In Hindi, a noun that "ka" or "ne" follows must be replaced: dropping it breaks the sentence."""
    return {join for join in _joins(kept) - _joins(before) if join[1] in _POSTPOSITIONS}


def _joins(pieces: list[str]) -> set[tuple[str, str]]:
    return set(pairwise(["", *pieces]))


def _stumbles(pieces: list[str]) -> set[tuple[str, str]]:
    """A word said twice, or one whose noun or verb has gone, as in "half of the we buy"."""
    words = [_PAUSE if piece in ".,!?;:" else piece for piece in [*pieces, _PAUSE]]
    return {
        (word, following)
        for word, following in pairwise(words)
        if (word == following and is_wordlike(word))
        or (word in _NEEDS_A_NOUN and following in _NO_NOUN | _NO_NOUN_EITHER)
        or (word in _NEEDS_AN_OBJECT and following in _NO_NOUN)
    }


def _breaks_a_possessive(before: list[str], after: list[str]) -> bool:
    """As in "the people' cars". Two such apostrophes are quotation marks."""
    had, has = _before_apostrophes(before), _before_apostrophes(after)
    return len(had) == len(has) == 1 and had[0].endswith("s") and not has[0].endswith("s")


def _before_apostrophes(pieces: list[str]) -> list[str]:
    triples = zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False)
    return [word for word, mark, following in triples if mark == "'" and following not in _CLITICS]
