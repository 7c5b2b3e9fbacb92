"""Which script a post is written in, and which of it is in a script that the models cannot read."""

import html
from collections import Counter
from typing import Literal

import regex

from tameez.text import lexicon
from tameez.text.entities import EMAIL, ENTITY, HANDLE, HASHTAG, LINK
from tameez.text.folding import fold

Script = Literal["latin", "devanagari", "mixed", "other"]

# Handles and links are Latin in every language, so they say nothing about the post.
_NOT_PROSE = regex.compile(f"{LINK}|{EMAIL}|{HANDLE}", regex.IGNORECASE)
_ENTITY = regex.compile(ENTITY, regex.IGNORECASE)
_HASHTAG = regex.compile(HASHTAG)
_WORD = regex.compile(r"[[\p{L}\p{M}]--\p{Devanagari}]+", regex.VERSION1)
_LETTERS = regex.compile(
    r"(?P<latin>\p{Latin}+)|(?P<devanagari>\p{Devanagari}+)|(?P<syllables>[\p{Han}\p{Hangul}]+)"
    r"|(?P<other>[[\p{L}\p{M}]--[\p{Zyyy}\p{Zinh}]])",
    regex.VERSION1,
)
_CYRILLIC_OR_GREEK = regex.compile(r"[\p{Cyrillic}\p{Greek}\p{M}]+")
_MINOR_SHARE = 0.15
_LETTERS_IN_A_FACE = 2  # as in "ಠ_ಠ"
_OTHER = r"[[\p{L}\p{M}]--[\p{Latin}\p{Devanagari}\p{Zyyy}\p{Zinh}]]"
_OTHER_LETTER = regex.compile(_OTHER, regex.VERSION1)
_READABLE_LETTERS = regex.compile(r"[[\p{Latin}\p{Devanagari}]&&\p{L}]+", regex.VERSION1)
_ENTITY_OR_WORD = regex.compile(f"(?i:{ENTITY})|{_WORD.pattern}", regex.VERSION1)
# Scripts without spaces are counted by the letter. Katakana spells names, and faces.
_WORDS_PER_LETTER = {"han": 0.5, "hiragana": 0.34, "katakana": 0.15, "unspaced": 0.18}
_OTHER_WORD = regex.compile(
    r"(?P<han>\p{Han}+)|(?P<hiragana>\p{Hiragana}+)|(?P<katakana>\p{Katakana}+)"
    r"|(?P<unspaced>\p{Line_Break=SA}+)"
    rf"|(?:[{_OTHER}--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]]\p{{Zinh}}*+){{2,}}+",
    regex.VERSION1,
)
_WORDS_IN_A_CLAUSE, _LETTERS_IN_A_CLAUSE = 2, 4


def script_of(text: str) -> Script:
    """`other` where most letters are neither Latin nor Devanagari. A post with no letters is `latin`."""
    if text.isascii() and "&" not in text:
        return "latin"
    prose = _prose(text)
    counts = _letters(prose)
    # English hashtags do not make the words beside them readable.
    untagged = _letters(_HASHTAG.sub(" ", prose)) if counts["other"] else counts
    if _is_mostly_other(counts) or (untagged["other"] > _LETTERS_IN_A_FACE and _is_mostly_other(untagged)):
        return "other"
    if min(counts["latin"], counts["devanagari"]) > _MINOR_SHARE * (counts["latin"] + counts["devanagari"]):
        return "mixed"
    return "devanagari" if counts["devanagari"] > counts["latin"] else "latin"


def has_devanagari(text: str) -> bool:
    return any(run.lastgroup == "devanagari" for run in _LETTERS.finditer(text))


def has_unreadable_script(text: str) -> bool:
    """Whether most of a post, or a clause, is in another script. A word, name or kaomoji is no clause."""
    if (text.isascii() or not _OTHER_LETTER.search(text)) and "&#" not in text:
        return False
    runs = _READABLE_LETTERS.split(_HASHTAG.sub(" ", _prose(text)))
    return any(map(_is_a_clause, runs)) or script_of(text) == "other"


def without_other_scripts(text: str) -> str:
    """With a space for each letter of another script, so that all else keeps its place."""

    def blanked(found: regex.Match[str]) -> str:
        if found[0].startswith("&"):
            return " " * len(found[0]) if _OTHER_LETTER.match(html.unescape(found[0])) else found[0]
        return found[0] if _undisguised(found[0]).isascii() else _OTHER_LETTER.sub(" ", found[0])

    return _ENTITY_OR_WORD.sub(blanked, text)


def _prose(text: str) -> str:
    prose = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _NOT_PROSE.sub(" ", text))
    return _WORD.sub(lambda word: _undisguised(word[0]), prose)


def _is_a_clause(run: str) -> bool:
    words = {word[0]: word.lastgroup for word in _OTHER_WORD.finditer(run)}
    is_a_name = len(words) <= 3 and all(map(str.istitle, words))
    is_a_face = len(set("".join(words))) < _LETTERS_IN_A_CLAUSE
    if is_a_name or is_a_face:
        return False
    count = sum(len(word) * _WORDS_PER_LETTER[kind] if kind else 1 for word, kind in words.items())
    return count >= _WORDS_IN_A_CLAUSE


def _undisguised(word: str) -> str:
    """Look-alike and fancy letters are Latin. Many real Russian words are all look-alikes, and are not."""
    folded = fold(word)
    is_latin = folded.isascii() and (not _CYRILLIC_OR_GREEK.fullmatch(word) or lexicon.is_rude(folded))
    return folded if is_latin else word


def _letters(prose: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for run in _LETTERS.finditer(prose):
        counts[str(run.lastgroup)] += len(run[0])
    counts["other"] += 2 * counts.pop("syllables", 0)  # each says at least as much as two letters
    return counts


def _is_mostly_other(counts: Counter[str]) -> bool:
    return counts["other"] > counts["latin"] + counts["devanagari"]
