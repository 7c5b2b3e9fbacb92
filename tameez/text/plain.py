"""A sentence as a pretrained model reads it, and the way back from that model's wording."""

import html
from collections.abc import Container, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import regex

from tameez.text.diff import PROTECTED, edits_between
from tameez.text.edits import Edit, apply_edits, without_overlaps
from tameez.text.entities import BARE_LINK, EMAIL, ENTITY, HANDLE, LINK_ALONE, MARKUP, PLACEHOLDER
from tameez.text.romanise import WORD, romanise
from tameez.text.scripts import has_devanagari, script_of

SOMEONE = "@user"
_NAME = rf"(?:{EMAIL}|{HANDLE}|{PLACEHOLDER})"
_PART = regex.compile(
    rf"(?P<hidden>{LINK_ALONE}|{MARKUP}|<url>|\[url\])|(?P<someone>{_NAME}(?: +{_NAME})*)"
    rf"|(?P<hidden>{BARE_LINK}|(?=[\p{{So}}\p{{Extended_Pictographic}}\p{{C}}]|.\ufe0f?\u20e3)\X)"
    rf"|(?P<entity>{ENTITY})|{WORD.pattern}|.",
    regex.IGNORECASE | regex.DOTALL,
)
_ROMAN = regex.compile(r"[a-z]+|\.+", regex.IGNORECASE)
_IN_ASCII = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "–": "-", "—": "-"})


class _Part(NamedTuple):
    shown: str  # empty for white space, and for what is hidden
    start: int
    end: int


class PlainText:
    """`text` has single spaces, one placeholder for handles, and no links, markup, emoji or `unreadable`.

    Devanagari is romanised, and a sentence in capitals is put in lower case. Both take far fewer tokens.
    """

    def __init__(self, original: str, unreadable: Container[str] = ()) -> None:
        self._original = original
        self._gaps: list[tuple[int, int]] = []  # those that hide something
        self._parts = parts = list(self._with_single_spaces(_parts(original, unreadable)))
        self.places = [(part.start, part.end) for part in parts for _ in part.shown]  # of each character
        self.spellings = self._spellings_in(0, len(original))
        self.text = "".join(part.shown for part in parts)
        self.is_shouted = self.text.isascii() and self.text.replace(SOMEONE, "").isupper()
        if self.is_shouted:
            self.text = self.text.lower()

    def restored(self, wording: str, spellings: Mapping[str, str] = {}) -> str | None:
        """The original with the edits that turn `text` into `wording`.

        None if they would alter a handle, or put a word among Devanagari that `spellings` cannot spell.
        """
        edits = []
        for edit in edits_between(self.text, 0, len(self.text), wording) if self.text else ():
            if (new := self._in_script(edit, spellings)) is None:
                return None
            edits.append(self._moved(Edit(edit.start, edit.end, new)))
        output = apply_edits(self._original, without_overlaps(edits))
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

    def _in_script(self, edit: Edit, spellings: Mapping[str, str]) -> str | None:
        """New words take the script of those that they replace, or else of their neighbours."""
        has_letters = any(map(str.isalpha, self.text[edit.start : edit.end]))
        near = self.places[max(edit.start - 2, 0) : edit.end + 2]
        places = self.places[edit.start : edit.end] if has_letters else near
        start, end = places[0][0], places[-1][1]
        script = script_of(self._original[start:end])
        if script in ("latin", "other") or (script == "mixed" and not self._is_mostly_devanagari()):
            return edit.replacement
        # Two words can share a romanisation, as कि and की do, so the nearer evidence counts for more.
        known = {**self.spellings, **spellings, **(self._spellings_in(start, end) if has_letters else {})}
        if not all(word.lower() in known for word in _ROMAN.findall(edit.replacement) if word.isalpha()):
            return None
        return _ROMAN.sub(lambda word: known.get(word[0].lower(), word[0]), edit.replacement)

    def _is_mostly_devanagari(self) -> bool:
        words = self._original.split()
        return 2 * sum(map(has_devanagari, words)) > len(words)

    def _spellings_in(self, start: int, end: int) -> dict[str, str]:
        """Each romanised word, and the danda, to how it was typed."""
        inside = (part for part in self._parts if start <= part.start < end)
        typed = ((part.shown, self._original[part.start : part.end]) for part in inside)
        return {shown: word for shown, word in typed if has_devanagari(word) or word == "।"}

    def _moved(self, edit: Edit) -> Edit:
        new = edit.replacement.upper() if self.is_shouted else edit.replacement
        if edit.start == edit.end:
            at = self.places[edit.start - 1][1] if edit.start else self.places[0][0]
            return Edit(at, at, new)
        start, end = self.places[edit.start][0], self.places[edit.end - 1][1]
        gaps = [self._original[first:last] for first, last in self._gaps if start <= first and last <= end]
        if gaps:
            needs_space = self.text[edit.end - 1] == " " or self._original[end : end + 1].isalnum()
            kept = "".join(map(str.rstrip, gaps))
            is_after_space = not new.strip() and self._original[start - 1 : start] == " "
            new = new.rstrip() + (kept.lstrip() if is_after_space else kept) + " " * needs_space
        return Edit(start, end, new)


def _parts(text: str, unreadable: Container[str]) -> Iterator[_Part]:
    for part in _PART.finditer(text):
        shown = romanise(html.unescape(part[0]) if part["entity"] else part[0]).translate(_IN_ASCII)
        is_hidden = part["hidden"] or shown.isspace() or shown in unreadable
        if part["entity"] and shown and _PART.match(shown)["hidden"]:  # type: ignore[index]
            is_hidden = True
        yield _Part(SOMEONE if part["someone"] else "" if is_hidden else shown, *part.span())
