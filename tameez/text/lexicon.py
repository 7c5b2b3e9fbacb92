"""Rude words, and seeing through their disguises. The list in lexicon.tsv is model-written."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tameez.text.folding import fold

# "f***" fits many terms. These are the ones that people mean.
_COMMONEST = """
    fuck fucking fucked fucker fucks shit shitty ass asshole bitch bitches cunt dick idiot stupid
    bastard whore slut pussy chutiya madarchod behenchod randi gandu
""".split()
_STAND_INS = {"0": "o", "1": "[il]", "3": "e", "4": "a", "5": "s", "7": "t", "$": "s", "!": "i"}
_STAND_INS |= dict.fromkeys("*#%@£€", "[a-z]")
_REPEAT = re.compile(r"(.)\1+")
_STRETCH = re.compile(r"(\D)\1\1+")


@dataclass(frozen=True, slots=True)
class Term:
    kind: str  # profanity, insult, sexist, slur, sexual (which can be a plain insult too) or explicit
    certain: bool  # false where the word also has an innocent meaning


@cache
def terms() -> dict[str, Term]:
    with Path(__file__).with_name("lexicon.tsv").open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        return {fold(row["term"]): Term(row["kind"], row["certain"] == "yes") for row in rows}


def is_rude(word: str) -> bool:
    """Whether a folded word is rude in practically every use."""
    return word in terms() and terms()[word].certain


def undisguise(word: str) -> str | None:
    """The term that a folded word spells with stretched letters, digits or symbols, if any."""
    if word in terms():
        return word
    if _STRETCH.search(word) and (term := _by_squeezed_form().get(_REPEAT.sub(r"\1", word))):
        return term
    if not _may_be_masked(word):
        return None
    found = re.search(f"^{mask_pattern(word)}$", _likeliest_first(), re.MULTILINE)
    if not found and "*" in word.strip("*") + word[-2:-1] and len(word.replace("*", "")) >= 3:
        # Few people count their stars, and in Devanagari one hides a letter with its signs.
        loose = ".{1,5}".join(map(re.escape, re.split(r"\*+", word)))
        found = re.search(f"^{loose}$", _likeliest_first(), re.MULTILINE)
        return found[0] if found and is_rude(found[0]) else None
    return found[0] if found else None


def mask_pattern(word: str) -> str:
    """A regular expression for the words that `word` may spell with digits and symbols."""
    return "".join(_STAND_INS.get(character, re.escape(character)) for character in word)


def unstretch(word: str) -> str:
    return _STRETCH.sub(r"\1\1", word)


def _may_be_masked(word: str) -> bool:
    if not 3 <= len(word) <= 20 or word.isalpha():
        return False
    if not word[0].isascii():
        return "*" in word
    letters = sum(character.isalpha() for character in word)
    if any(character.isdigit() for character in word):
        return letters >= 2  # an A55 is a phone
    return letters >= 1 and not (word.endswith("*") and word[:-1].isalpha())  # "as*" mends a typo


@cache
def _by_squeezed_form() -> dict[str, str]:
    return {_REPEAT.sub(r"\1", term): term for term in reversed(_likeliest_first().split("\n"))}


@cache
def _likeliest_first() -> str:
    return "\n".join(dict.fromkeys([*filter(terms().__contains__, _COMMONEST), *terms()]))
