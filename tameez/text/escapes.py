"""Posts that a program saved in escaped form, back as they were typed."""

import html
import re
import unicodedata
from collections.abc import Callable

# Escaping makes a post at most 12 times longer, so a longer text is over the limit on posts anyway.
_MAX_LENGTH = 1_200_000
# A post can be escaped more than once: Meta writes Latin-1 mojibake as \u00e0\u00a4.
_MAX_LAYERS = 4

# A UTF-8 lead byte and a continuation byte, as Latin-1 or Windows-1252 shows them.
_MOJIBAKE = r"[Â-ô][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘’‚“”„†‡•…‰‹›€™]"
_MAY_BE_ESCAPED = re.compile(rf"""\\[xuU]|&(?:amp;)?#|<U\+|<[c-f][0-9a-f]><|^b['"]|{_MOJIBAKE}""")
_BYTES_LITERAL = re.compile(r"""b(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")\s*""", re.DOTALL)
_CUT_BYTES_LITERAL = re.compile(r"""b['"](?=.*\\x)()(.*)""", re.DOTALL)
_BACKSLASHED = re.compile(
    r"""(?:\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4}|[nrt'"\\]))++""".replace(
        "a-f", "a-fA-F"
    )
)
_R_CODES = re.compile(r"(?:<U\+(?:[0-9A-F]{4}|00(?:0[0-9A-F]|10)[0-9A-F]{4})>|<[89a-f][0-9a-f]>)++")
_REFERENCES = re.compile(r"(?:&(?:amp;)?#(?:\d{2,7}|[xX][0-9a-fA-F]{2,6});)++")


def unescaped(text: str) -> str:
    r"""Decode `b'\xe0…'`, `\u0924`, `&#2340;`, R's `<U+0924>` and UTF-8 that was read as Latin-1.

    Any other text comes back as it is, after one regular-expression search. So does a post that only
    mentions an escape, such as `\x41`.
    """
    for _ in range(_MAX_LAYERS):
        if len(text) > _MAX_LENGTH or not _MAY_BE_ESCAPED.search(text):
            break
        before, text = text, _without_one_layer(text)
        if text == before:
            break
    return text


def _without_one_layer(text: str) -> str:
    if text.isascii() and (literal := _BYTES_LITERAL.fullmatch(text) or _CUT_BYTES_LITERAL.fullmatch(text)):
        return _BACKSLASHED.sub(lambda run: _from_backslashes(run[0]), literal[1] or literal[2] or "")
    for pattern, decode in _NOTATIONS:
        if any(_is_in_use(run, decode(run[0])) for run in pattern.finditer(text)):
            text = pattern.sub(lambda run, decode=decode: decode(run[0]), text)  # type: ignore[misc]
    if re.search(_MOJIBAKE, text):
        import ftfy  # Slow to import, and seldom needed.

        return ftfy.fix_encoding(text)
    return text


def _is_in_use(run: re.Match[str], decoded: str) -> bool:
    """Whether escapes stand for part of the post. One letter, or ASCII alone, is what people write about."""
    if decoded.isascii():
        return sum(map(str.isalpha, decoded)) > 2
    if len(decoded) > 1:
        return True
    neighbours = run.string[max(0, run.start() - 1) : run.start()] + run.string[run.end() : run.end() + 1]
    is_symbol = unicodedata.category(decoded)[0] in "PS" and decoded > "\xff" and decoded != "\ufffd"
    return is_symbol or any(map(str.isalpha, neighbours))


def _from_backslashes(run: str) -> str:
    decoded = run.encode().decode("unicode_escape")
    return _from_bytes(decoded) if "\\x" in run else _with_whole_emoji(decoded)


def _from_r_codes(run: str) -> str:
    decoded = "".join(chr(int(code, 16)) for code in re.findall(r"<(?:U\+)?(\w+)>", run))
    return _from_bytes(decoded) if re.search(r"<\w\w>", run) else _with_whole_emoji(decoded)


def _from_references(run: str) -> str:
    # html.unescape would turn each half of an emoji, as Java and PHP write one, into U+FFFD.
    numbers = [int(digits, 16 if x else 10) for x, digits in re.findall(r"#([xX]?)(\w+)", run)]
    halves = (chr(n) if 0xD800 <= n <= 0xDFFF else html.unescape(f"&#{n};") for n in numbers)
    return _with_whole_emoji("".join(halves))


def _from_bytes(characters: str) -> str:
    """Each character is a byte of UTF-8, unless the escapes were of Latin-1 itself, as in `caf\\xe9`."""
    if max(characters) > "\xff" or not re.search(_MOJIBAKE, characters):
        return _with_whole_emoji(characters)
    errors = "surrogatepass" if re.fullmatch("(?:\xed[\xa0-\xbf][\x80-\xbf])+", characters) else "replace"
    return _with_whole_emoji(characters.encode("latin-1").decode("utf-8", errors))


def _with_whole_emoji(text: str) -> str:
    """Join surrogate pairs."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


_NOTATIONS: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (_BACKSLASHED, _from_backslashes),
    (_R_CODES, _from_r_codes),
    (_REFERENCES, _from_references),
]
