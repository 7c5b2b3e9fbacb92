"""Which script a post is written in."""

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


def script_of(text: str) -> Script:
    """`other` where most letters are neither Latin nor Devanagari. A post with no letters is `latin`."""
    if text.isascii() and "&" not in text:
        return "latin"
    prose = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _NOT_PROSE.sub(" ", text))
    prose = _WORD.sub(lambda word: _undisguised(word[0]), prose)
    counts = _letters(prose)
    # English hashtags do not make the words beside them readable.
    untagged = _letters(_HASHTAG.sub(" ", prose)) if counts["other"] else counts
    if _is_mostly_other(counts) or (untagged["other"] > _LETTERS_IN_A_FACE and _is_mostly_other(untagged)):
        return "other"
    if min(counts["latin"], counts["devanagari"]) > _MINOR_SHARE * (counts["latin"] + counts["devanagari"]):
        return "mixed"
    return "devanagari" if counts["devanagari"] > counts["latin"] else "latin"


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
