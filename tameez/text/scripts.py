"""Which script a post is written in."""

from typing import Literal

import regex

from tameez.text.entities import EMAIL, HANDLE, LINK

Script = Literal["latin", "devanagari", "mixed", "other"]

# Handles and links are Latin in every language, so they say nothing about the post.
_NOT_PROSE = regex.compile(f"{LINK}|{EMAIL}|{HANDLE}", regex.IGNORECASE)
_LETTERS = regex.compile(
    r"(?P<latin>\p{Latin}+)|(?P<devanagari>\p{Devanagari}+)|(?P<other>[[\p{L}\p{M}]--[\p{Zyyy}\p{Zinh}]])",
    regex.VERSION1,
)
_MINOR_SHARE = 0.15


def script_of(text: str) -> Script:
    """`other` where most letters are neither Latin nor Devanagari. A post with no letters is `latin`."""
    if text.isascii():
        return "latin"
    counts = {"latin": 0, "devanagari": 0, "other": 0}
    for run in _LETTERS.finditer(_NOT_PROSE.sub(" ", text)):
        counts[str(run.lastgroup)] += len(run[0])
    readable = counts["latin"] + counts["devanagari"]
    if counts["other"] > readable:
        return "other"
    if min(counts["latin"], counts["devanagari"]) > _MINOR_SHARE * readable:
        return "mixed"
    return "devanagari" if counts["devanagari"] > counts["latin"] else "latin"
