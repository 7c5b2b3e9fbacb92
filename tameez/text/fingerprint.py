"""When two posts count as the same text."""

import html
import unicodedata

import regex

from tameez.text.entities import HANDLE, LINK, PLACEHOLDER

_IGNORED = regex.compile(rf"^\s*rt\b|{LINK}|{HANDLE}|{PLACEHOLDER}|[^\p{{L}}\p{{M}}\p{{N}}\p{{So}}]")


def fingerprint(text: str) -> str:
    """The text without case, spaces, punctuation, handles, links or a leading RT."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", html.unescape(text)).casefold())
