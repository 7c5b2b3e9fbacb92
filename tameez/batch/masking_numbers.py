"""Masks for phone and Aadhaar numbers, however their digits are grouped."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

_DIGIT = r"[\d⓪①-⑨⓿❶-❾➀-➈➊-➒]"
_KEYCAP = r"\ufe0f\u20e3"
_GAP = rf"[\p{{Zs}}\p{{Pd}}\p{{Cf}}.(){_KEYCAP}]{{0,5}}"
_SIGNS = rf"(?:&nbsp;|<br ?/?>|\\[nrt]|[\W_{_KEYCAP}]){{1,5}}"
_MOBILE = regex.compile(r"(?:(?:00)?91|0)?[6-9]\d{9}")
_LANDLINE = regex.compile(r"(?:(?:00)?91|0)[1-5]\d{9}")
_AADHAAR = regex.compile(r"[1-9]\d{11}")
_MIN_DIGITS, _MAX_DIGITS = 7, 14

_YEAR = r"(?:1[89]|20)\d\d"
_DASH = r" ?\p{Pd} ?"
_CLOCK = r"[0-2]?\d[.:][0-5]\d"
_SHORT_DATE = r"[0-3]?\d[-./][0-3]?\d[-./]\d\d"
_COMMA_GROUPED = r"\d{1,3}(?:,\d\d){0,6}(?:,\d{3}){1,5}"
_ORDINARY_FIGURES = [
    rf"{_YEAR}[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./]{_YEAR}",
    rf"\d\d?:\d\d(?::\d\d(?:\.\d{{1,9}})?)?(?: ?[+-]\d\d:?[03]0(?: {_YEAR})?)?(?!:\d)",
    rf"(?<!\d\W)(?:{_SHORT_DATE}(?:{_DASH}{_SHORT_DATE})?|{_CLOCK}{_DASH}{_CLOCK})(?!\W\d+(?![\d:]))",
    rf"(?<!\d{{4}}\W{{1,3}}){_YEAR}(?:\W{{1,5}}{_YEAR}){{1,20}}+(?!\W{{1,3}}\d{{4}})",
    r"(?<!\d\W{1,3})\d{1,5}00(?:(?! \d)\W{1,3}\d{1,5}00){1,20}+(?!\W\d)",  # "5000-10000"
    rf"(?!{_MOBILE.pattern}\b)\d{{1,3}}0{{6,}}|(?<![\d.])\d\.\d{{7,8}}(?! \d)",
    rf"(?<=(?:\p{{Sc}}|\b(?i:rs\.?|inr)) ?){_COMMA_GROUPED}(?:\.\d\d)?|{_COMMA_GROUPED}(?<=,000)",
]
_SKIP_FIGURES = rf"(?<![\d+]|\d[-./,:])(?:{'|'.join(_ORDINARY_FIGURES)})(?![-.]?\d)(*SKIP)(*FAIL)"
# Any country's number, in the usual groupings.
_PHONE = regex.compile(
    rf"{_SKIP_FIGURES}|\(?[+＋]?\(?{_DIGIT}(?:{_GAP}{_DIGIT}){{7,}}[{_KEYCAP}]*"
    rf"|(?<!\d)(?:\d{{5,7}}{_SIGNS}\d{{5}}|\d{{3}}(?!, ){_SIGNS}\d{{3}}{_SIGNS}\d{{4}}|\d{{3}}-\d{{4}})(?!\d)"
    rf"|\+\d(?:[\W_]?\d){{9,13}}(?!\d)"
)
_GROUP = regex.compile(rf"{_SKIP_FIGURES}|{_DIGIT}+")
_SEPARATOR = regex.compile(_SIGNS)


def mask_numbers(text: str) -> str:
    """Put `[id]` for a number with the form of an Aadhaar's, and `[phone]` for other long ones."""
    if sum(map(str.isdigit, text)) < _MIN_DIGITS:
        return text
    merged: list[list[int]] = []
    for start, end in sorted([*(match.span() for match in _PHONE.finditer(text)), *_indian_numbers(text)]):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    pieces, position = [], 0
    for start, end in merged:
        is_id = text[start] not in "(+＋" and mask_for_digits(_digits(text[start:end])) == "[id]"
        pieces += [text[position:start], "[id]" if is_id else "[phone]"]
        position = end
    return "".join([*pieces, text[position:]])


def mask_for_digits(digits: str) -> str | None:
    """The mask for digits that have the form of an Indian phone or Aadhaar number."""
    digits = _digits(digits)
    if _MOBILE.fullmatch(digits) or _LANDLINE.fullmatch(digits):
        return "[phone]"
    return "[id]" if _AADHAAR.fullmatch(digits) else None


def _indian_numbers(text: str) -> Iterator[tuple[int, int]]:
    """Each stretch of digit groups that spells one. Their fixed lengths allow any sign as a separator."""
    for run in _runs_of_groups(text):
        for first in range(len(run)):
            digits = ""
            for last in range(first, len(run)):
                if len(digits := digits + run[last][0]) > _MAX_DIGITS:
                    break
                groups = run[first : last + 1]
                if len(digits) >= 10 and mask_for_digits(digits) and _is_one_number(groups, groups == run):
                    yield groups[0].start(), groups[-1].end()


def _runs_of_groups(text: str) -> list[list[regex.Match[str]]]:
    runs: list[list[regex.Match[str]]] = []
    for group in _GROUP.finditer(text):
        if runs and _SEPARATOR.fullmatch(text, runs[-1][-1].end(), group.start()):
            runs[-1].append(group)
        else:
            runs.append([group])
    return runs


def _is_one_number(groups: Sequence[regex.Match[str]], stands_alone: bool) -> bool:
    """False for what is likelier a list or a score, such as "60, 70, 80, 90, 95" or "89/2 (10) 90/3 (9)"."""
    separators = {left.string[left.end() : right.start()] for left, right in pairwise(groups)}
    lengths = [len(group[0]) for group in groups]
    if any(separator.startswith(", ") or "(" in separator for separator in separators):
        is_spelt_out = max(lengths) == len(separators) == 1
        return stands_alone and (is_spelt_out or (max(lengths) > 3 and min(lengths) > 1))
    return stands_alone or len(separators) <= 1 or min(lengths) > 2


def _digits(text: str) -> str:
    return "".join(str(unicodedata.digit(character)) for character in text if character.isdigit())
