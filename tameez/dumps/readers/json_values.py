"""JSON in any layout, one value at a time: JSON Lines, indented objects, or one array of any size.

Streaming parsers such as ijson stop at the first fault and know no line numbers. This one lets the
standard decoder parse each record, and only finds where the next one starts.
"""

import json
import math
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import msgspec

from tameez.dumps.readers import limits
from tameez.dumps.writers.values import whole_characters

# A comment line, or the code fence around JSON that was copied from a chat.
COMMENT = r"(?:// |# )[^\r\n]{0,400}[\r\n]|```(?:jsonl?)?"
_SPACE = re.compile(rf"(?:[\s,;\ufeff\x1a\x1e\0]+|{COMMENT})*+")
_LINE_END = re.compile(r"\r\n?|\n")
_UNINDENTED_START = re.compile(r"[\r\n](?=[{\[])")
_INDENTED_OBJECT = re.compile(r'\{[ \t]*[\r\n]\s*"|[^\r\n]*[\r\n]+[ \t]+"')
_FURTHER_LINE = re.compile(r"[\r\n]\S")
_ARRAY_A_LINE = re.compile(r"\[[^\r\n{]*\][\r\n]+\[")
_PAGE_START = re.compile(r'\{\s*"(?:data|statuses|tweets|posts|results)"\s*:\s*\[\s*\{')
_LIST_START = re.compile(r'\[\s*[{"]')
_NEXT_OBJECT = re.compile(r'[,\r\n]\s{0,200}(?=\{\s*")')
_KEY = re.compile(r'"((?:[^"\\]|\\.){0,200})"\s*:\s*')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LOOK_AHEAD = 512


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


# Python and pandas write NaN for a missing value, and people leave raw tabs in strings.
_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


class Value(NamedTuple):
    line: int
    value: Any
    problem: str | None = None


class _Broken(Exception):
    pass


def json_values(pieces: Iterator[str]) -> Iterator[Value]:
    """Each top-level value, or each element where that is an array. A fault costs only its own record."""
    return _Scanner(pieces).values()


class _Scanner:
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces
        self._text = ""
        self._at = 0
        self._line = 1
        self._ended = False

    def values(self) -> Iterator[Value]:
        one_a_line = False
        while first := self._next_character(a_line_is_enough=True):
            if first == "[" and not one_a_line:
                self._hold(_LOOK_AHEAD)
            one_a_line = one_a_line or first == "{" or bool(_ARRAY_A_LINE.match(self._text, self._at))
            if first == "[" and not one_a_line:
                yield from self._elements()
                continue
            line = self._line
            try:
                yield Value(line, self._take())
            except _Broken as error:
                yield from self._salvage(first, line, str(error))

    def _salvage(self, first: str, line: int, problem: str) -> Iterator[Value]:
        """Get past a top-level value that cannot be taken whole, keeping the records that it lists."""
        self._hold(_LOOK_AHEAD)
        is_indented = bool(_INDENTED_OBJECT.match(self._text, self._at))
        if first == "[" and problem == limits.TOO_LARGE:
            yield from self._elements()
            return
        is_whole_file = line == 1 and self._ended and not _FURTHER_LINE.search(self._text, self._at)
        is_page = (is_indented or is_whole_file) and _PAGE_START.match(self._text, self._at)
        if is_page or (first == "{" and problem == limits.TOO_LARGE):
            streamed = yield from self._members()
            if streamed:
                return
        yield Value(line, None, problem)
        self._skip_past(_UNINDENTED_START if is_indented else _LINE_END)

    def _elements(self) -> Iterator[Value]:
        self._at += 1
        keys: set[str] = set()
        while (first := self._next_character()) != "]":
            line = self._line
            if not first:
                yield Value(line, None, "the file ends before its JSON array does, so it may be cut off")
                return
            try:
                value = self._take()
            except _Broken as error:
                yield Value(line, None, str(error))
                if not self._skip_to_element(keys):
                    return
                continue
            if isinstance(value, dict):
                keys = set(value)
            yield Value(line, value)
        self._at += 1

    def _members(self) -> Generator[Value, None, bool]:
        """Stream the lists in an object such as {"data": [...]}. Return whether that reached its end."""
        self._at += 1
        streamed = False
        while self._next_character() == '"' and (key := _KEY.match(self._text, self._at)):
            self._move_to(key.end())
            is_list = self._next_character() == "[" and _LIST_START.match(self._text, self._at)
            if is_list and key[1] not in ("errors", "matching_rules"):
                streamed = True
                for element in self._elements():
                    yield element._replace(value={key[1]: [element.value]})
                continue
            try:
                self._take()
            except _Broken:
                return False
        last = self._next_character()
        self._at += last == "}"
        return streamed and last in ("}", "")

    def _take(self) -> Any:
        """Parse the value that starts here and move past it."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 12
                held = len(self._text) - self._at
                if ran_out and held > limits.MAX_RECORD:
                    raise _Broken(limits.TOO_LARGE) from None
                if not ran_out or self._ended:
                    is_cut = error.msg.startswith("Unterminated") or error.pos == len(self._text)
                    reason = "it is cut off" if is_cut else error.msg.removesuffix(" at")
                    raise _Broken(f"not valid JSON ({reason})") from None
                self._hold(min(2 * held, limits.MAX_RECORD + 1), a_line_is_enough=not self._holds_a_line())
            except RecursionError:
                raise _Broken(limits.TOO_DEEP) from None
            except ValueError:
                raise _Broken("not valid JSON (a number has thousands of digits)") from None
        text, start = self._text, self._at
        brackets = text.count("{", start, end) + text.count("[", start, end)
        if brackets > limits.MAX_NESTING and _is_too_deep(value):
            raise _Broken(limits.TOO_DEEP)
        if _SURROGATE_ESCAPE.search(text, start, end):
            value = _with_whole_characters(value)
        self._move_to(end)
        return value

    def _skip_to_element(self, keys: set[str]) -> bool:
        """Move to the next object that is like the array's others, and not just part of the broken one."""
        first_keys = set(_KEY.findall(self._text, self._at, self._at + _LOOK_AHEAD)[:2])
        like = keys or first_keys
        self._at += 1
        while self._skip_past(_NEXT_OBJECT):
            self._hold(_LOOK_AHEAD)
            # A look at the first keys is enough, and lets a second broken record be reported as its own.
            found = _KEY.findall(self._text, self._at, self._at + _LOOK_AHEAD)[: min(2, len(like))]
            if like.issuperset(found):
                return True
        return False

    def _next_character(self, a_line_is_enough: bool = False) -> str:
        """On an open pipe, what follows a whole line may be long in coming."""
        while True:
            if len(self._text) - self._at < _LOOK_AHEAD and not (a_line_is_enough and self._holds_a_line()):
                self._hold(_LOOK_AHEAD, a_line_is_enough)
            end = len(self._text)
            if end - self._at < _LOOK_AHEAD and not self._ended:
                end = self._text.rfind("\n") + 1  # The line after may stop inside a code fence.
            space = _SPACE.match(self._text, self._at, end)
            if not space or space.end() == self._at:
                return self._text[self._at : self._at + 1]
            self._move_to(space.end())

    def _holds_a_line(self) -> bool:
        return self._text.find("\n", self._at) >= 0

    def _skip_past(self, pattern: re.Pattern[str]) -> bool:
        while not (match := pattern.search(self._text, self._at)):
            if self._ended:
                self._move_to(len(self._text))
                return False
            self._move_to(max(self._at, len(self._text) - _LOOK_AHEAD))
            self._hold(2 * _LOOK_AHEAD)
        self._move_to(match.end())
        return True

    def _move_to(self, end: int) -> None:
        text, start = self._text, self._at
        self._line += text.count("\n", start, end)
        if text.find("\r", start, end) >= 0:
            self._line += text.count("\r", start, end) - text.count("\r\n", start, end + 1)
        self._at = end

    def _hold(self, size: int, a_line_is_enough: bool = False) -> None:
        """Read on until `size` characters lie ahead, and forget what lies behind."""
        held = len(self._text) - self._at
        if held >= size or self._ended:
            return
        parts = [self._text[self._at :]]
        while (held < size or parts[-1].endswith("\r")) and not self._ended:
            parts.append(next(self._pieces, ""))
            held += len(parts[-1])
            self._ended = not parts[-1]
            if held > size + (1 << 20) or (a_line_is_enough and _ends_a_line(parts[-1])):
                break
        self._text, self._at = "".join(parts), 0


def _ends_a_line(piece: str) -> bool:
    """Half of a CRLF would be counted as a line of its own."""
    return "\n" in piece and not piece.endswith("\r")


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.MAX_NESTING):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        level = [child for group in children for child in group if type(child) in (dict, list)]
        if not level:
            return False
    return True


def _with_whole_characters(value: Any) -> Any:
    """Replace half an emoji, as a cut post can end in. It could not be written as UTF-8."""
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.loads(whole_characters(json.dumps(value, ensure_ascii=False)))
    return value
