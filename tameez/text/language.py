"""Telling English, Hinglish and Hindi from the other languages that are written in their letters.

General identifiers take Hinglish for a foreign language, so this is naive Bayes over words: the unigram
model of our posts against each language in foreign_words.tsv. That list is model-written. It has each
language's commonest words in rough order, our rude words that it also has, and its endings after a hyphen.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import regex

from tameez.text import lexicon, spelling
from tameez.text.entities import BARE_LINK, EMAIL, ENTITY, HANDLE, HASHTAG, LINK_ALONE, MARKUP, PLACEHOLDER
from tameez.text.folding import fold
from tameez.text.view import Word, view

UNLISTED = "unlisted"  # any language that the list lacks

# Scores are log-likelihood ratios in nats, above 0 for a foreign language. They were tuned on dev splits.
_POST_THRESHOLD, _CLAUSE_THRESHOLD = 5.0, 18.0
_UNKNOWN, _UNKNOWN_NAME, _ODD_SPELLING, _ACCENT, _ENDING = 1.5, 0.5, 1.5, 3.0, 2.5
_SLOPE, _FLOOR = 0.8, -5.0  # a word of ours scores by its cost, down to a floor, since languages borrow
_SHORT_WORD = 3.0  # the most for one or two letters, which may be any abbreviation
_CUE = 2.0  # a language is tried only if a word scores above this for it
_UNLISTED_PRIOR = -1.5
_READABLE = -4.0  # a run of words that scores this little is ours
_COMMON, _FAMILIAR, _RARE, _RAREST = 10.0, 12.0, 13.5, 15.0  # word costs

_NOT_PROSE = regex.compile(
    "|".join([LINK_ALONE, EMAIL, BARE_LINK, HANDLE, HASHTAG, PLACEHOLDER, MARKUP, ENTITY]), regex.IGNORECASE
)
_TAG = regex.compile(f"{PLACEHOLDER}|{MARKUP}", regex.IGNORECASE)
_WORD = regex.compile(r"[[\p{Latin}\p{Devanagari}\p{Inherited}]--[\p{N}\p{P}]]+", regex.VERSION1)
_ACCENTED = regex.compile(r"[\u00df-\u024f\u1e00-\u1eff]")


class _Evidence(NamedTuple):
    word: str
    scores: dict[str, float]  # for the languages that list the word or its ending
    default: float  # for every other
    best: float
    cues: tuple[str, ...]


def foreign_language(text: str) -> str | None:
    """The language that fits best, if the post or a clause of it is neither English nor Hindi."""
    tokens = (_TAG.sub(" ", text) if "<" in text else text).split()
    words = [word for token in tokens for word in _token_evidence(token)]
    # Most posts fall short even if each word is given the language that suits it best.
    if _margin([word.best for word in words]) <= 0:
        return None
    # A word counts as foreign once, so that a chant makes no language.
    first: dict[str, int] = {}
    words = [
        word for at, word in enumerate(words) if first.setdefault(word.word, at) == at or word.default < 0
    ]
    margins = {
        language: _margin([word.scores.get(language, word.default) for word in words])
        + _UNLISTED_PRIOR * (language == UNLISTED)
        for language in sorted({language for word in words for language in word.cues}, reverse=True)
    }
    language = max(margins, key=margins.__getitem__, default=None)
    return language if language and margins[language] > 0 and len(first) > 1 else None


def foreign_words(text: str, language: str) -> Iterator[Word]:
    """The words to leave out, so that only the English and Hindi of a post in `language` are read.

    A word that both have, such as "die" in German, is ours in a run with words that are only ours.
    """
    words = (word for word in view(text) if _WORD.search(word.text) and not word.is_tag)
    scored = [(word, *_score(text, word, language)) for word in words]
    runs = [list(run) for _, run in groupby(scored, lambda each: each[2])]
    are_ours = [sum(min(score, 0) for _, score, _ in run) <= _READABLE for run in runs]
    has_ours = any(are_ours)
    for run, is_ours in zip(runs, are_ours, strict=True):
        if not is_ours:
            yield from (word for word, score, _ in run if not (has_ours and score < _READABLE / 2))


def _score(text: str, word: Word, language: str) -> tuple[float, bool]:
    """A word's score as the view reads it, through any disguise, and whether it can only be foreign."""
    typed = text[word.start : word.end]
    parts = [typed] if fold(typed) == word.text else _WORD.findall(word.text)
    score = sum(each.scores.get(language, each.default) for each in map(_evidence, parts))
    return score, score > _CUE and _cost(word.text) > _COMMON


def _margin(scores: list[float]) -> float:
    """By how much the whole post, or its most foreign run of words, passes its threshold."""
    run = best = 0.0
    for score in scores:
        run = run + score if run > -score else 0.0
        if run > best:
            best = run
    return max(sum(scores) - _POST_THRESHOLD, best - _CLAUSE_THRESHOLD)


@lru_cache(maxsize=50_000)
def _token_evidence(token: str) -> tuple[_Evidence, ...]:
    return tuple(map(_evidence, _WORD.findall(token if token.isalpha() else _NOT_PROSE.sub(" ", token))))


@lru_cache(maxsize=50_000)
def _evidence(typed: str) -> _Evidence:
    word, lower = lexicon.unstretch(fold(typed)), typed.lower()
    cost, listed = _cost(word), _foreign_costs()
    has_accent = word.isascii() and lower != word and bool(_ACCENTED.search(lower))
    if has_accent and lower in listed:
        scores = {language: cost + _ACCENT - other for language, other in listed[lower].items()}
    else:
        most = _SHORT_WORD if len(word) < 3 else math.inf
        scores = {language: min(cost - other, most) for language, other in listed.get(word, {}).items()}

    if lexicon.is_rude(word):
        default = _FLOOR
    elif cost < _RARE:
        default = max((cost - _FAMILIAR) * _SLOPE, _FLOOR)
    else:
        default = _UNKNOWN_NAME if typed.istitle() or cost < _RAREST else _UNKNOWN
        default += _ACCENT if _ACCENTED.search(lower) else _ODD_SPELLING * _is_oddly_spelled(word)
        for length in range(2, min(len(lower) - 1, 8)):
            scores = dict.fromkeys(listed.get(f"-{lower[-length:]}", ()), default + _ENDING) | scores
    cues = [language for language, score in (*scores.items(), (UNLISTED, default)) if score > _CUE]
    return _Evidence(lower, scores, default, max([default, *scores.values()]), tuple(cues))


def _cost(word: str) -> float:
    return min(spelling.word_costs().get(word, _RAREST), _RAREST)


def _is_oddly_spelled(word: str) -> bool:
    return word.isascii() and not _trigrams(word) <= _our_trigrams()


def _trigrams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[at : at + 3] for at in range(len(word))}


@cache
def _our_trigrams() -> set[str]:
    return _trigrams(" ".join(word for word, cost in spelling.word_costs().items() if cost < _FAMILIAR))


@cache
def _foreign_costs() -> dict[str, dict[str, float]]:
    """For each word, with its accents and without, its cost in each language by Zipf's law."""
    costs: dict[str, dict[str, float]] = defaultdict(dict)
    for line in Path(__file__).with_name("foreign_words.tsv").read_text(encoding="utf-8").splitlines():
        language, words = line.split("\t")
        for rank, word in enumerate(words.split(), 1):
            for spelled in (word, fold(word)):
                costs[spelled].setdefault(language, math.log(12 * (rank + 2)))
    return dict(costs)
