"""When two posts count as the same text."""

import html
import unicodedata

import regex

from tameez.text.entities import HANDLE, LINK, PLACEHOLDER
from tameez.text.folding import without_piles

_IGNORED = regex.compile(rf"^\s*rt\b|{LINK}|{HANDLE}|{PLACEHOLDER}|[^\p{{L}}\p{{M}}\p{{N}}\p{{So}}]")
_ENDLESS_ENTITY = regex.compile(r"&#[0-9]{100,}")  # html.unescape raises on thousands of digits


def fingerprint(text: str) -> str:
    """The text without case, spaces, punctuation, handles, links or a leading RT."""
    plain = without_piles(html.unescape(_ENDLESS_ENTITY.sub("", text)))
    return _IGNORED.sub("", unicodedata.normalize("NFKC", plain).casefold())
