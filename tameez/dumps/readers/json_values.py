"""JSON in any layout, one value at a time: JSON Lines, indented objects, or one array of any size.

The standard decoder parses each record. ijson knows no line numbers, and stops at what real dumps hold:
Python's NaN, a raw tab, or half an emoji at the end of a cut post.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tameez.dumps.readers import limits
from tameez.dumps.readers.decoding import whole_line_ends
from tameez.dumps.writers.values import whole_characters
from tameez.errors import TameezError

# A comment line, or the code fence around JSON that was copied from a chat.
COMMENT = r"(?:// |# )[^\r\n]{0,400}[\r\n]|```(?:jsonl?)?"
_SPACE = re.compile(rf"(?:[\s,;:\ufeff\x1a\x1e\0]+|{COMMENT})*+")
_LINE_END = re.compile(r"\r\n?|\n")
_INDENTED = re.compile(r'\{[ \t]*[\r\n]\s*"|[^\r\n]*[\r\n]+[ \t]+"')
_ARRAY_A_LINE = re.compile(r"\[[^\r\n{]*\][\r\n]+\[")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LOOK_AHEAD = 512
_CUT_OFF = "not valid JSON (it is cut off)"


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


class Value(NamedTuple):
    line: int
    value: Any
    problem: str | None = None
    # An object that is too large to hold comes in parts, each a copy of it with one element of one list.
    is_part: bool = False


class _Broken(Exception):
    pass


def json_values(pieces: Iterable[str]) -> Iterator[Value]:
    """Each top-level value, or each element where that is an array.

    A broken line of JSON Lines costs only itself. In other JSON nothing marks where the next record starts,
    so a fault raises TameezError, unless the file merely ends too early.
    """
    return _Scanner(whole_line_ends(pieces)).values()


class _Scanner:
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces
        self._text, self._at, self._line = "", 0, 1
        self._ended = False

    def values(self) -> Iterator[Value]:
        one_a_line = False
        while first := self._next_character():
            if first == "[" and not one_a_line:
                self._hold(_LOOK_AHEAD)
                one_a_line = bool(_ARRAY_A_LINE.match(self._text, self._at))
            is_array = first == "[" and not one_a_line
            one_a_line = one_a_line or first == "{"
            start = self._line
            try:
                yield from self._elements() if is_array else self._value()
            except _Broken as error:
                self._hold(_LOOK_AHEAD)
                in_a_line = not (is_array or self._line > start or _INDENTED.match(self._text, self._at))
                if not in_a_line and str(error) != _CUT_OFF:
                    raise TameezError(
                        f"The record that starts on line {self._line} cannot be read: {error}. "
                        "Mend it, or save the posts as JSON Lines, where a broken record is only skipped."
                    ) from None
                yield Value(self._line, None, str(error))
                if not in_a_line:
                    return
                self._skip_line()

    def _value(self) -> Iterator[Value]:
        try:
            value = Value(self._line, self._take())
        except _Broken as error:
            first = self._next_character()
            if str(error) != limits.TOO_LARGE or first not in "[{":
                raise
        else:
            yield value
            return
        yield from self._elements() if first == "[" else self._parts()

    def _elements(self) -> Iterator[Value]:
        self._at += 1
        while self._next_character() != "]":
            yield from self._value()
        self._at += 1

    def _parts(self) -> Iterator[Value]:
        """Stream the lists in an object such as {"data": [...]}, or a whole chat."""
        self._at += 1
        about: dict[str, Any] = {}
        has_lists = False
        while self._next_character() != "}":
            key = str(self._take())
            is_list = self._next_character() == "["
            for part in self._elements() if is_list else self._value():
                has_lists = has_lists or is_list or part.is_part
                if is_list or isinstance(part.value, dict):
                    yield Value(part.line, about | {key: [part.value] if is_list else part.value}, None, True)
                elif key in ("id", "conversation_id"):
                    about[key] = part.value
        if not has_lists:
            raise _Broken(limits.TOO_LARGE)
        self._at += 1

    def _take(self) -> Any:
        """Parse the value that starts here and move past it."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated")
                if self._ended and (is_open or error.pos == len(self._text)):
                    raise _Broken(_CUT_OFF) from None
                if self._ended or not (is_open or error.pos > len(self._text) - 12):
                    raise _Broken(f"not valid JSON ({error.msg.removesuffix(' at')})") from None
                if (held := len(self._text) - self._at) > limits.MAX_RECORD:
                    raise _Broken(limits.TOO_LARGE) from None
                self._hold(min(2 * held, limits.MAX_RECORD) + 1, a_line_is_enough=not self._holds_a_line())
            except RecursionError:
                raise _Broken(limits.TOO_DEEP) from None
            except ValueError:
                raise _Broken("not valid JSON (a number has thousands of digits)") from None
        text, start = self._text, self._at
        if text.count("{", start, end) + text.count("[", start, end) > limits.MAX_NESTING:
            _check_depth(value)
        if _SURROGATE_ESCAPE.search(text, start, end):  # Half an emoji could not be written as UTF-8.
            dumped = json.dumps(value, ensure_ascii=False)
            value = value if (whole := whole_characters(dumped)) == dumped else json.loads(whole)
        self._move_to(end)
        return value

    def _next_character(self) -> str:
        """Move past blanks and separators. On an open pipe, what follows a line may be long in coming."""
        while True:
            if len(self._text) - self._at < _LOOK_AHEAD and not self._holds_a_line():
                self._hold(_LOOK_AHEAD, a_line_is_enough=True)
            end = len(self._text)
            if end - self._at < _LOOK_AHEAD and not self._ended:
                end = self._text.rfind("\n") + 1  # The line after may stop inside a code fence.
            space = _SPACE.match(self._text, self._at, end)
            if not space or space.end() == self._at:
                return self._text[self._at : self._at + 1]
            self._move_to(space.end())

    def _holds_a_line(self) -> bool:
        return self._text.find("\n", self._at) >= 0

    def _skip_line(self) -> None:
        while not (end := _LINE_END.search(self._text, self._at)) and not self._ended:
            self._at = len(self._text)
            self._hold(1)
        self._move_to(end.end() if end else len(self._text))

    def _move_to(self, end: int) -> None:
        self._line += len(_LINE_END.findall(self._text, self._at, end))
        self._at = end

    def _hold(self, size: int, a_line_is_enough: bool = False) -> None:
        """Read on until `size` characters lie ahead, and forget what lies behind."""
        held = len(self._text) - self._at
        if held >= size or self._ended:
            return
        parts = [self._text[self._at :]]
        while held < size and not self._ended:
            parts.append(next(self._pieces, ""))
            held += len(parts[-1])
            self._ended = not parts[-1]
            if a_line_is_enough and "\n" in parts[-1]:
                break
        self._text, self._at = "".join(parts), 0


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.MAX_NESTING):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        level = [child for group in children for child in group if type(child) in (dict, list)]
    if level:
        raise _Broken(limits.TOO_DEEP)
