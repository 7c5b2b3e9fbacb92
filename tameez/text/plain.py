"""A sentence as a pretrained model reads it, and the way back from that model's wording."""

import html
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from tameez.text.diff import PROTECTED, edits_between
from tameez.text.edits import Edit, apply_edits, without_overlaps
from tameez.text.entities import BARE_LINK, EMAIL, ENTITY, HANDLE, LINK_ALONE, MARKUP, PLACEHOLDER

SOMEONE = "@user"
_NAME = rf"(?:{EMAIL}|{HANDLE}|{PLACEHOLDER})"
_PART = regex.compile(
    rf"(?P<hidden>{LINK_ALONE}|{MARKUP}|<url>|\[url\])|(?P<someone>{_NAME}(?: +{_NAME})*)"
    rf"|(?P<hidden>{BARE_LINK}|(?=[\p{{So}}\p{{Extended_Pictographic}}\p{{C}}]|.\ufe0f?\u20e3)\X)"
    rf"|(?P<entity>{ENTITY})|.",
    regex.IGNORECASE | regex.DOTALL,
)
_IN_ASCII = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "–": "-", "—": "-"})


class _Part(NamedTuple):
    shown: str  # empty for white space, and for what is hidden
    start: int
    end: int


class PlainText:
    """`text` has single spaces, one placeholder for handles, and no links, markup, emoji or `unreadable`.

    A sentence in capitals is put in lower case, which takes half as many tokens.
    """

    def __init__(self, original: str, unreadable: Container[str] = ()) -> None:
        self._original = original
        self._gaps: list[tuple[int, int]] = []  # those that hide something
        parts = list(self._with_single_spaces(_parts(original, unreadable)))
        self._places = [(part.start, part.end) for part in parts for _ in part.shown]
        self.text = "".join(part.shown for part in parts)
        self.is_shouted = self.text.isascii() and self.text.replace(SOMEONE, "").isupper()
        if self.is_shouted:
            self.text = self.text.lower()

    def restored(self, wording: str) -> str | None:
        """The original with the edits that turn `text` into `wording`. None if they would alter a handle."""
        edits = edits_between(self.text, 0, len(self.text), wording) if self.text else []
        output = apply_edits(self._original, without_overlaps([self._moved(edit) for edit in edits]))
        return output.strip() if PROTECTED.findall(output) == PROTECTED.findall(self._original) else None

    def _with_single_spaces(self, parts: Iterator[_Part]) -> Iterator[_Part]:
        for is_shown, group in groupby(parts, lambda part: bool(part.shown)):
            run = list(group)
            if is_shown:
                yield from run
                continue
            start, end = run[0].start, run[-1].end
            gap, after = self._original[start:end], self._original[end : end + 1]
            if not gap.isspace():
                self._gaps.append((start, end))
            if start and after and (gap[-1].isspace() or after.isalnum() or after in "@#"):
                yield _Part(" ", start, end)

    def _moved(self, edit: Edit) -> Edit:
        new = edit.replacement.upper() if self.is_shouted else edit.replacement
        if edit.start == edit.end:
            at = self._places[edit.start - 1][1] if edit.start else self._places[0][0]
            return Edit(at, at, new)
        start, end = self._places[edit.start][0], self._places[edit.end - 1][1]
        gaps = [self._original[first:last] for first, last in self._gaps if start <= first and last <= end]
        if gaps:
            needs_space = self.text[edit.end - 1] == " " or self._original[end : end + 1].isalnum()
            kept = "".join(map(str.rstrip, gaps))
            is_after_space = not new.strip() and self._original[start - 1 : start] == " "
            new = new.rstrip() + (kept.lstrip() if is_after_space else kept) + " " * needs_space
        return Edit(start, end, new)


def _parts(text: str, unreadable: Container[str]) -> Iterator[_Part]:
    for part in _PART.finditer(text):
        shown = (html.unescape(part[0]) if part["entity"] else part[0]).translate(_IN_ASCII)
        is_hidden = part["hidden"] or shown.isspace() or shown in unreadable
        if part["entity"] and shown and _PART.match(shown)["hidden"]:  # type: ignore[index]
            is_hidden = True
        yield _Part(SOMEONE if part["someone"] else "" if is_hidden else shown, *part.span())
