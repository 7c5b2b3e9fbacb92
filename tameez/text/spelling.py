"""Reading words that were run together, split, masked or padded, by a unigram model of real posts.

Each function is a noisy channel: a reading wins where it is likelier than the word as typed.
"""

import math
import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from tameez.text import lexicon

WORD_COSTS = Path(__file__).with_name("word_costs.tsv")  # made by recipes/word_costs.py

# All costs are negative log-likelihoods, in nats.
_UNKNOWN_WORD, _UNKNOWN_LETTER = 9.0, 2.2
_VERY_COMMON, _COMMON = 8.5, 11.5
_FAMILIAR = 13.0  # a rarer word is no part of a segmentation: names would come apart into such words
_MISSING_SPACE = 1.0
_STRAY_MARK, _STRAY_SPACE = 2.0, 5.0
_LONGEST_RUN, _LONGEST_PART = 80, 15
# People mask these, so "b*rn" is no "born".
_OFTEN_MASKED = """
    rape raped raping rapist kill killed killing shoot shot stab burn hang murder dead beat slit bomb choke
    lynch nudes naked suicide
""".split()
# No harmless word holds one of these, so in a hashtag they are found beside any other.
_UNMISTAKABLE = re.compile(
    "(motherfuckers?|fuck(?:ing|ers?|ed)?|bitch(?:es)?|assholes?|bullshit|bastards?|faggots?"
    "|chutiy[aeo]|madarchod|behenchod|bhenchod|bhosdike|haramkhor|मादरचोद|बहनचोद|चूतिया|हरामखोर)"
)


@lru_cache(maxsize=50_000)
def segmented(word: str, in_hashtag: bool = False) -> str:
    """A folded word with spaces put in, if it is several run together. Else as it is."""
    if not 6 <= len(word) <= _LONGEST_RUN or word in word_costs():
        return word
    cost, parts = _viterbi(word)
    if parts and cost < _cost(word) + _COMMON * in_hashtag and _is_a_phrase(parts, in_hashtag):
        return " ".join(parts)
    return " ".join(filter(None, _UNMISTAKABLE.split(word))) if in_hashtag else word


def rejoined(first: str, second: str, *, by_a_space: bool) -> str | None:
    """The word that two parts make, as in "stu.pid". A space is taken out of a rude word alone."""
    word = first + second
    if not (lexicon.is_rude(word) or (not by_a_space and len(word) > 3 and _cost(word) < _COMMON)):
        return None
    cost = min(_cost(word), _COMMON) + (_STRAY_SPACE if by_a_space else _STRAY_MARK)
    is_plain = by_a_space and max(_cost(first), _cost(second)) < _COMMON
    return (
        word
        if cost < _cost(first) + _cost(second) and not is_plain and first not in lexicon.terms()
        else None
    )


@lru_cache(maxsize=20_000)
def unmasked(word: str) -> str | None:
    """The likeliest common word that a folded word spells with digits or symbols for some letters."""
    letters = sum(map(str.isalpha, word))
    if not word.isascii() or word.isalpha() or letters < len(word) / 2 or len(word) < 4:
        return None
    if not (word[0].isalpha() and word[-1] not in "*012456789"):  # "mp4", "1st" and "as*" are what they seem
        return None
    found = re.search(f"^{lexicon.mask_pattern(word)}$", _common_words(word[0], len(word)), re.MULTILINE)
    return found[0] if found else None


def unpadded(word: str) -> str | None:
    """The rude word in an unknown one that has a stray letter before or after it."""
    if word in word_costs():
        return None
    if len(word) > 4 and lexicon.is_rude(word[1:]) and (len(word) > 5 or word[:3] not in _onsets()):
        return word[1:]
    is_no_ending = word.endswith(tuple("fjqvwxz"))
    return word[:-1] if len(word) > 4 and is_no_ending and lexicon.is_rude(word[:-1]) else None


def _cost(word: str) -> float:
    return word_costs().get(word) or _UNKNOWN_WORD + _UNKNOWN_LETTER * len(word)


def _viterbi(word: str) -> tuple[float, list[str]]:
    known = _parts()
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(len(word)):
        for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1) if start in best else ():
            if (part := word[start:end]) in known:
                cost = best[start][0] + known[part] + _MISSING_SPACE
                if cost < best.get(end, (math.inf,))[0]:
                    best[end] = (cost, [*best[start][1], part])
    return best.get(len(word), (math.inf, []))


def _is_a_phrase(parts: list[str], in_hashtag: bool) -> bool:
    """Names and misspellings come apart too, but into few parts or short ones, as "Morongo" does."""
    letters = sum(map(len, parts))
    if in_hashtag:
        return letters / len(parts) > 2.5 and (len(parts) > 2 or min(map(len, parts)) > 2)
    is_rude = len(parts[-1]) > 2 and any(len(part) > 3 and lexicon.is_rude(part) for part in parts)
    if is_rude and all(part in lexicon.terms() or _cost(part) < _VERY_COMMON for part in parts):
        return True
    short = sum(len(part) < 3 for part in parts[1:])
    return len(parts) > 2 + short and letters > 8 and letters / len(parts) > 2.5


@cache
def word_costs() -> dict[str, float]:
    rows = (line.split("\t") for line in WORD_COSTS.read_text(encoding="utf-8").splitlines())
    listed = {word: float(cost) for cost, words in rows for word in words.split()}
    return dict.fromkeys(lexicon.terms(), _COMMON) | listed


@cache
def _parts() -> dict[str, float]:
    """A short word must be commoner, since any run of letters is full of them."""
    limits = {1: _VERY_COMMON, 2: _VERY_COMMON, 3: _COMMON}
    common = {
        word: cost
        for word, cost in word_costs().items()
        if cost < limits.get(len(word), _FAMILIAR) and (len(word) > 1 or word in "aiu")
    }
    return {term: _COMMON for term in lexicon.terms() if len(term) > 3} | common


@cache
def _onsets() -> set[str]:
    return {word[:3] for word, cost in word_costs().items() if cost < _FAMILIAR}


def _common_words(initial: str, length: int) -> str:
    return "\n".join(_by_shape().get((initial, length), ()))


@cache
def _by_shape() -> dict[tuple[str, int], list[str]]:
    words = defaultdict(list)
    for word in [*_OFTEN_MASKED, *sorted(_parts(), key=_cost)]:
        words[word[0], len(word)].append(word)
    return words
