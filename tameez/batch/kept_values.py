"""What `--keep` may publish of a column: no abuse, no identifier, and nobody's name."""

import ast
import html
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import regex

from tameez.batch.masking import mask_identifiers
from tameez.batch.masking_numbers import mask_for_digits
from tameez.batch.row import Row
from tameez.dumps.cells import is_figure
from tameez.pipeline.result import Result
from tameez.text.escapes import unescaped

ClassifyMany = Callable[[Iterable[Any]], Iterator[Result]]

# These two are matched against a field's whole path, such as "quoted status user screen name".
_PERSON_FIELD = regex.compile(
    r"\b(?:user(?!s? ?agent)|author|sender|owner|creator|commenter|handle|account|profile|mention|recipient)"
    r"|\b(?:(?:screen|display|nick|full|first|last|real|sur)?names?|naam|नाम|from|to|by|actor|poster|members?)\b"
    r"|\b(?:login|acct|nick|uname|channel title|(?:participant|retweeter|reviewer|speaker|customer)s?)\b"
)
_PHONE_FIELD = regex.compile(r"phone|mobile|whatsapp|contact|\b(?:tel|mob|cell)\b")
# What a person's record says of them without naming them.
_ANONYMOUS_FIELD = regex.compile(
    r"(?:count|followers|following|friends|favou?rites|karma|verified|created|\bat|date|lang|language|type)$"
)
_FIELD_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\W\d_\p{Lu}]+")
_RECORD = regex.compile(r"""\s*(?:\[\s*)?(?:\{\s*["']|\w+\(\w+=)|\s*\[\s*["']""")
_NUMBER = regex.compile(r"-?(\d+)(?:\.\d*)?")
_WORD = regex.compile(r"\w+")
_WORDS_IN_A_COPY = 4
_MIN_NAME_LENGTH = 3
_CACHE_SIZE = 4096


class KeptValues:
    def __init__(self, classify_many: ClassifyMany) -> None:
        self._classify_many = classify_many
        self._is_clean = lru_cache(_CACHE_SIZE)(self._classifies_as_clean)

    def of(self, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        """The publishable form of some of a row's fields. Nested ones keep their shape."""
        original = row.result.text if row.result.status != "clean" else None
        names = set(_names_in(row.post.fields, ""))

        def shareable(value: Any, path: str) -> Any:
            if _is_map(value):
                return [[shareable(key, path), shareable(item, _path(path, key))] for key, item in value]
            if isinstance(value, dict):
                return {text(str(key)): shareable(item, _path(path, key)) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [shareable(item, path) for item in value]
            if isinstance(value, bytes):
                return None  # The models cannot read it.
            if isinstance(value, bool) or not isinstance(value, str | int | float) or value == "":
                return value
            if _names_a_person(path):
                return "[user]"
            if number := _NUMBER.fullmatch(str(value)):
                # Long counts, times and scores would pass for phone numbers. In a CSV they are text too.
                is_phone = len(number[1]) > 6 and _PHONE_FIELD.search(path)
                return "[phone]" if is_phone else mask_for_digits(number[1]) or value
            if not isinstance(value, str):
                return value
            if _RECORD.match(value):
                record = _parsed(value)
                return "" if record is None else json.dumps(shareable(record, path), ensure_ascii=False)
            return "" if original and _repeats(unescaped(value), original) else text(value)

        def text(value: str) -> str:
            value = unescaped(value)
            return _without_names(mask_identifiers(value), names) if self._is_clean(value) else ""

        return {name: shareable(value, _path("", name)) for name, value in values.items()}

    def _classifies_as_clean(self, text: str) -> bool:
        return is_figure(text) or all(result.status == "clean" for result in self._classify_many([text]))


@lru_cache(_CACHE_SIZE)
def _path(parent: str, key: object) -> str:
    return " ".join([parent, *_FIELD_WORD.findall(str(key))]).lower()


@lru_cache(_CACHE_SIZE)
def _names_a_person(path: str) -> bool:
    return bool(_PERSON_FIELD.search(path)) and not _ANONYMOUS_FIELD.search(path)


def _names_in(value: Any, path: str) -> Iterator[str]:
    """The names in a record's fields, kept or not, since a title or a permalink may repeat one."""
    if isinstance(value, str) and _RECORD.match(value):
        value = _parsed(value)
    if _is_map(value):
        for key, item in value:
            yield from _names_in(item, _path(path, key))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _names_in(item, _path(path, key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _names_in(item, path)
    elif isinstance(value, str) and _names_a_person(path) and _PERSON_FIELD.search(path.split()[-1]):
        name = unescaped(value).strip(" @")
        if len(name) >= _MIN_NAME_LENGTH:
            yield name


def _is_map(value: Any) -> bool:
    """Arrow gives a map as a list of pairs, whose keys name fields as a record's do."""
    return isinstance(value, list) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str) for pair in value
    )


def _without_names(text: str, names: set[str]) -> str:
    found = [name for name in names if name.casefold() in text.casefold()]
    if not found:
        return text
    return regex.sub(r"(?<![^\W_]|\[)\L<names>(?![^\W_])", "[user]", text, names=found, flags=regex.I)


def _parsed(cell: str) -> Any:
    """A table holds a nested record as JSON, or as Python printed it. None if it is neither."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(cell.strip())))
    return None


def _repeats(value: str, original: str) -> bool:
    """Copies are often cut, escaped or lower-cased, so a run of the same words is enough."""
    if original.strip() in value:
        return True
    theirs, words = (_WORD.findall(html.unescape(text).casefold()) for text in (value, original))
    spaced = f" {' '.join(theirs)} "
    starts = range(max(1, len(words) - _WORDS_IN_A_COPY + 1) if words else 0)
    return any(f" {' '.join(words[at : at + _WORDS_IN_A_COPY])} " in spaced for at in starts)
