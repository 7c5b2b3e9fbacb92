"""The fourth step: what every rewrite must keep, whoever proposed it."""

from collections import Counter
from collections.abc import Iterable

import regex

from tameez.pipeline.posts import Post
from tameez.pipeline.sentence import Candidate, Sentence
from tameez.text.diff import PROTECTED
from tameez.text.edits import Edit, apply_edits
from tameez.text.entities import HASHTAG
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.scripts import script_of
from tameez.text.view import SOMEONE

MOST_WORDS_GAINED = 6
HARMLESS = 0.5  # a word that scores less, and is in no span
_NEGATIONS = frozenset(
    """
    not t no never nothing nobody none neither nor cannot nahi nahin nhi nai nahee mat नहीं नही मत न
    """.split()
)
_HASHTAG = regex.compile(HASHTAG)
_CONTROL = regex.compile(r"[\p{Cc}\p{Bidi_Control}<>]")


def fault(candidate: Candidate) -> str | None:
    """Why a candidate cannot stand for its sentence, if that shows without the classifier."""
    sentence, text, edits, after, *_ = candidate
    before = all_pieces(sentence.words)
    lost, added = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if not edits:
        return "unchanged"
    if not keeps_entities(sentence.text, text) or not _tags(text) <= _tags(sentence.text):
        return "entity"
    if Counter(_CONTROL.findall(text)) - Counter(_CONTROL.findall(sentence.text)):
        return "markup"
    if any(_touches(edits, start, end) for start, end in _fixed_words(sentence)):
        return "name"
    if any(character.isdigit() for piece in (*lost, *added) for character in piece):
        return "number"
    if _scripts(added) - _scripts(before):
        return "script"
    if not _keeps_negation(before, after):
        return "negation"
    return "longer" if _count(after) > _count(before) + MOST_WORDS_GAINED else None


def keeps_entities(text: str, output: str) -> bool:
    """Whether every link, handle, address and tag of markup is as it was, and none is new."""
    return PROTECTED.findall(text) == PROTECTED.findall(output)


def spares_entities(text: str, edits: list[Edit]) -> bool:
    """As `keeps_entities`, and no edit cuts through one."""
    return keeps_entities(text, apply_edits(text, edits)) and not any(
        _touches(edits, *entity.span()) for entity in PROTECTED.finditer(text)
    )


def has_words(post: Post) -> bool:
    return any(is_wordlike(word.text) for word in post.words)


def _touches(edits: list[Edit], start: int, end: int) -> bool:
    return any(edit.start < end and start < edit.end for edit in edits)


def _fixed_words(sentence: Sentence) -> list[tuple[int, int]]:
    """The places of handles, allowed terms, harmless hashtags and names."""
    marked = zip(sentence.words, sentence.scores, sentence.is_abusive, strict=True)
    harmless = {word for word, score, is_abusive in marked if score < HARMLESS and not is_abusive}
    tags = [word for word in sentence.words if word.text == SOMEONE or (word.is_tag and word in harmless)]
    inner = [word for word in sentence.words if is_wordlike(word.text)][1:]
    capitalised = [
        word
        for word in inner
        if len(word.text.split()[0]) > 1 and any(map(str.isupper, sentence.post[word.start : word.end]))
    ]
    # Where so many words have a capital, it does not mark a name.
    names = harmless.intersection(capitalised) if len(capitalised) <= max(2, len(inner) / 2) else ()
    return [(word.start, word.end) for word in (*tags, *names)]


def _tags(text: str) -> set[str]:
    return set(_HASHTAG.findall(text))


def _scripts(pieces: Iterable[str]) -> set[str]:
    return {script_of(piece) for piece in pieces if piece[0].isalpha()}


def _count(pieces: list[str]) -> int:
    return sum(map(is_wordlike, pieces))


def _keeps_negation(before: list[str], after: list[str]) -> bool:
    """None is lost. One may come in, as in "not wise" for "stupid", but never on top of another."""
    had, has = (sum(piece in _NEGATIONS for piece in pieces) for pieces in (before, after))
    return has == had or (had, has) == (0, 1)
