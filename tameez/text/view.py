"""The normalised view that models read: a post as plain words, each tied to its place in the original."""

import html
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from tameez.text import lexicon, spelling
from tameez.text.entities import EMAIL, ENTITY, HANDLE, HASHTAG, LINK_ALONE, MARKUP, PLACEHOLDER
from tameez.text.folding import fold, unenclosed

SOMEONE = "@"  # stands for every handle and address, so that no model learns who is spoken to


class Word(NamedTuple):
    """`text` is what `original[start:end]` says. It may hold spaces: "Don't" reads "don ' t"."""

    text: str
    start: int
    end: int
    is_tag: bool = False  # a handle, address or hashtag, which a rewrite may not reword


_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*+"
# Corpora that were tokenised write "don 't", "don ' t" and "do n't".
_CLITIC = r"(?:(?: n)?(?:['’`´]| ['’] ?|&#39;)(?:t|s|m|d|re|ve|ll)(?![\p{L}\p{N}]|['’]))"
_TOKEN = regex.compile(
    rf"(?P<unread>{LINK_ALONE}|{MARKUP}|<url>|\[url\]|…)"
    rf"|(?P<someone>{EMAIL}|{HANDLE}|{PLACEHOLDER})"
    rf"|(?P<hashtag>{HASHTAG})"
    rf"|(?P<entity>{ENTITY})"
    rf"|(?P<word>\$?{_LETTERS}(?:[*$@!#%£€]{{1,12}}{_LETTERS}){{0,8}}[*$]*+)(?P<clitic>{_CLITIC})?"
    rf"|(?P<mark>(?P<first>[^\s\p{{C}}\p{{M}}])(?:(?!{MARKUP})(?P=first))*+"
    r"[\p{M}\p{Emoji_Modifier}\u200d]*+)",
    regex.IGNORECASE,
)
_PART = regex.compile(rf"{_LETTERS}|(.)\1*")
_PIECE = regex.compile(r"[\p{L}\p{M}\p{N}]+|\S")
_HASHTAG_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+")
_MISSING_APOSTROPHE = regex.compile(
    r"(don|doesn|didn|can|won|isn|aren|wasn|weren|ain|hasn|haven|hadn|wouldn|couldn|shouldn)(t)"
    r"|(i)(m|ve)|(you|they)(re|ve|ll|d)|(he|she|that|what|there)(s)|(we)(ve)"
)
_SYLLABLE = regex.compile(r"\p{L}\p{M}+")
_LONGEST_WORD = 40  # longer runs are cut up, or the tokenizer would call the whole run unknown
_EMOJI_FLOOD = 30  # after a run of this many different emoji, none is read twice in the rest of the post
_PICTURE = regex.compile(r"\p{So}")
_SPACERS = frozenset(".-_*")


def view(text: str) -> list[Word]:
    """The words of `text`, in order. Links, markup and the handles that open a reply are left out."""
    words: list[Word] = []
    for token in _TOKEN.finditer(unenclosed(text)):
        start, end = token.span()
        if token["word"]:
            parts = _read_word(token["word"], token["clitic"])
            words += [Word(read, start + left, start + right) for read, left, right in parts]
        elif token["mark"] or token["entity"]:
            if read := _spaced(fold(token["first"] or html.unescape(token[0]))):
                words.append(Word(read, start, end))
        elif token["hashtag"]:
            words.append(Word(_read_hashtag(token[0]), start, end, is_tag=True))
        elif token["someone"]:
            if token[0].lower() in ("@ss", "@sshole", "@ssholes"):
                words.append(Word("a" + token[0][1:].lower(), start, end))
            elif not words or words[-1].text != SOMEONE:
                words.append(Word(SOMEONE, start, end, is_tag=True))
    return _rejoined(text, list(_join_spelled_out(_without_repeated_emoji(_without_opening(words)))))


def reading(words: Iterable[Word]) -> str:
    """The string that a tokenizer is given."""
    return " ".join(word.text for word in words)


def normalised(text: str) -> str:
    return reading(view(text))


def _spaced(folded: str) -> str:
    return " ".join(_PIECE.findall(folded))


@lru_cache(maxsize=50_000)
def _read_word(raw: str, clitic: str | None) -> tuple[tuple[str, int, int], ...]:
    """What a run of letters and masking symbols says, as (text, start, end) within it."""
    if term := lexicon.undisguise(fold(raw)) or spelling.unmasked(fold(raw)):
        parts = [(term, 0, len(raw))]
    else:
        parts = [(_read_letters(part[1] or part[0]), *part.span()) for part in _PART.finditer(raw)]
    if clitic:
        ending = fold(clitic).replace("&#39;", "'").replace("`", "'").replace(" ", "")
        parts[-1] = (parts[-1][0] + ending.replace("'", " ' "), parts[-1][1], len(raw) + len(clitic))
    return tuple((read.strip(), start, end) for read, start, end in parts if read.strip())


def _read_letters(raw: str, in_hashtag: bool = False) -> str:
    word = fold(raw)
    if (contraction := _with_apostrophe(word)) != word:
        return contraction
    word = lexicon.undisguise(word) or lexicon.unstretch(word)
    if " " in (apart := spelling.segmented(word, in_hashtag)):
        return " ".join(map(_with_apostrophe, apart.split()))
    if not raw.istitle() and (term := spelling.unpadded(word)):  # "Ashit" is a name
        return term
    return _spaced(" ".join(word[at : at + _LONGEST_WORD] for at in range(0, len(word), _LONGEST_WORD)))


def _with_apostrophe(word: str) -> str:
    contraction = _MISSING_APOSTROPHE.fullmatch(word)
    return " ' ".join(filter(None, contraction.groups())) if contraction else word


@lru_cache(maxsize=20_000)
def _read_hashtag(raw: str) -> str:
    parts = lexicon.undisguise(fold(raw[1:])) or " ".join(
        _read_letters(part, in_hashtag=True) for part in _HASHTAG_PART.findall(raw)
    )
    return " ".join(["#", *parts.split()])


def _without_opening(words: list[Word]) -> list[Word]:
    """Drop "RT @someone:", which marks how a corpus was collected more than what a post says."""
    at = 0
    while at < len(words) and words[at].text in ("rt", SOMEONE, ":", "."):
        at += 1
    return words[at:] if any(word.is_tag for word in words[:at]) else words


def _without_repeated_emoji(words: list[Word]) -> Iterator[Word]:
    """A run of emoji says no more for repeating one, and a long run would drown the words beside it."""
    seen: set[str] = set()
    for word in words:
        if not word.text.isascii() and _PICTURE.match(word.text):
            if word.text in seen:
                continue
            seen.add(word.text)
        elif len(seen) < _EMOJI_FLOOD:
            seen.clear()
        yield word


def _rejoined(text: str, words: list[Word]) -> list[Word]:
    """Read "stu.pid" and "stu pid" as one word."""
    found: list[Word] = []
    for word in words:
        back = 2 if len(found) > 1 and found[-1].text in _SPACERS else 1
        if found and word.text.isalpha() and (first := found[-back]).text.isalpha():
            gap = text[first.end : word.start]
            if len(gap) == 1 and (whole := spelling.rejoined(first.text, word.text, by_a_space=back == 1)):
                found[-back:] = [Word(whole, first.start, word.end)]
                continue
        found.append(word)
    return found


def _join_spelled_out(words: Iterable[Word]) -> Iterator[Word]:
    """Read "s t u p i d" and "s.t.u.p.i.d" as the term that they spell."""
    for is_single, group in groupby(words, lambda word: _is_one_letter(word.text)):
        run = list(group)
        at = 0
        while at < len(run):
            term, length = _longest_term(run[at : at + 24]) if is_single and len(run) > 2 else ("", 0)
            yield Word(term, run[at].start, run[at + length - 1].end) if term else run[at]
            at += length or 1


def _is_one_letter(text: str) -> bool:
    """Or one mark. A Devanagari letter comes with its vowel sign."""
    return len(text) == 1 or (not text.isascii() and bool(_SYLLABLE.fullmatch(text)))


def _longest_term(run: list[Word]) -> tuple[str, int]:
    longest, spelled, letters = ("", 0), "", 0
    for length, word in enumerate(run, 1):
        if word.text[0].isalpha():
            spelled, letters = spelled + word.text, letters + 1
            if letters > 2 and spelled in lexicon.terms():
                longest = (spelled, length)
        elif not spelled or word.text not in _SPACERS:
            break
    return longest
