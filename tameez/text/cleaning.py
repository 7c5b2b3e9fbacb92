"""Cleaning of posts for a training corpus. Detoxifying never cleans: it edits the post as it was written."""

from typing import Literal

import contractions
import ftfy
import regex

from tameez.errors import TameezError
from tameez.text.entities import EMAIL, HANDLE, LINK, PLACEHOLDER

Preset = Literal["light", "paper"]

PAPER_MIN_WORDS = 5

_RETWEET_MARK = regex.compile(rf"^\s*RT\s*(?:{HANDLE}|{PLACEHOLDER})\s*:?", regex.IGNORECASE)
_ADDRESSES = regex.compile(f"{LINK}|{EMAIL}|{HANDLE}|{PLACEHOLDER}", regex.IGNORECASE)
_SPACES = regex.compile(r"[\s\p{Cc}]+")
_VISIBLE = regex.compile(r"[\p{L}\p{N}\p{P}\p{S}]")

# A face may touch the word before it, but not one after: "fine:)" has one, and "note:Pay" has none.
_EMOTICON = r"(?:>?[:;=]['^-]?(?:[()\[\]|*/\\]+|[DPpOo]+)|</?3+|\b[xX]D+|\^_*\^|-_+-|\b[oOT]_[oOT])(?!\w)"
_PAPER_SYMBOLS = regex.compile(rf"{_EMOTICON}|\bRT\b|[@#]")
_NON_ASCII_LETTERS = regex.compile(r"[[\p{L}\p{M}\p{Cf}]--\p{ASCII}]+", regex.VERSION1)
_TOKEN = regex.compile(r"[0-9]+(?:[.,:][0-9]+)+|[a-z0-9]+(?:'[a-z]+)*|[!-~]")


def clean(text: str, preset: Preset) -> str | None:
    """The post as the preset leaves it, or None where the preset drops it.

    `light` removes handles, links and noise, and keeps case, Devanagari and emoji.
    `paper` is the cleaning of Kumar et al.: lower-case ASCII, of five words or more.
    """
    if preset == "light":
        return _light(text)
    if preset == "paper":
        return _paper(_light(text) or "")
    raise TameezError(f"There is no cleaning preset called {preset!r}. Choose 'light' or 'paper'.")


def _light(text: str) -> str | None:
    text = ftfy.fix_text(text, unescape_html=True, uncurl_quotes=False)
    text = _ADDRESSES.sub(" ", _RETWEET_MARK.sub(" ", text))
    return _SPACES.sub(" ", text).strip() if _VISIBLE.search(text) else None


def _paper(text: str) -> str | None:
    text = _PAPER_SYMBOLS.sub(" ", ftfy.fixes.uncurl_quotes(text))
    # Letters go without a trace; an emoji or a dash still parts its neighbours, as no token holds one.
    tokens = _TOKEN.findall(_NON_ASCII_LETTERS.sub("", text).lower())
    if sum(token[0].isalnum() for token in tokens) < PAPER_MIN_WORDS:
        return None
    return " ".join(map(_expand, tokens))


def _expand(token: str) -> str:
    """Only a token with an apostrophe: the library would take the Hinglish "bc" for "because"."""
    return contractions.fix(token, slang=False).lower() if "'" in token[1:] else token
