"""Masks for the parts of a post that identify a person.

The patterns are wider than those in `tameez.text.entities`: here a false negative exposes someone, and a
false positive costs a word.
"""

import html
from functools import cache
from pathlib import Path

import regex
from publicsuffixlist import PublicSuffixList

from tameez.batch.masking_numbers import mask_numbers
from tameez.text.entities import LINK, MARKUP

_KNOWN_SCHEME = r"(?:https?|ftp|upi)://"
# A known scheme may be joined to the word before it, which stays.
_URL = regex.compile(
    rf"(?:{_KNOWN_SCHEME}|\b(?![a-z]{{1,20}}{_KNOWN_SCHEME})[a-z][a-z0-9+]{{1,20}}://)[^\s<>]+",
    regex.IGNORECASE,
)
_LINK = regex.compile(rf"{LINK}|www\.[a-z0-9]\S*|(?:t\.co|pic\.twitter\.com)/\S+", regex.IGNORECASE)
# A label is in one script, so that a Hindi postposition after it stays.
_LABEL = r"(?:[A-Za-z0-9][A-Za-z0-9_-]*+|[^\W\p{ASCII}]++)"
_DOTTED = regex.compile(
    rf"(?<host>{_LABEL}(*SKIP)(?:\.{_LABEL}){{1,12}})(?<path>(?::\d+)?/\S+|[:?#]\w\S*|/)?"
)
# After any name, these make a link, though some are words too.
_USUAL_SUFFIXES = frozenset("com org net edu gov info io co app blog online site shop store".split())
_FILE_EXTENSIONS = frozenset("py sh md rs zip mov".split())

_AT = r"(?:[@＠﹫]|&#64;|&#x40;)\p{Cf}*"
_UPI_AT = rf"(?:{_AT}|[\[(]at[\])])"
_BESIDE_AT = regex.compile(rf"(?<={_AT}_*)|{_UPI_AT}", regex.IGNORECASE)
_TIME_OR_RATE = r"\d{1,5}(?:[.:]\d\d?)?(?:[ap]m|k|rs)?(?![\w@]|[.-]\w)"  # "meet@5pm", "loan @8.5%"
_HOST_PART = r"[\w-]{1,63}"
_MAILBOX = r"(?<![\w.+-])[\w.+-]++"
# People spell an address out to get it past filters.
_SPELT_AT, _SPELT_DOT = r" ?[\[(]at[\])] ?", r"(?: ?[\[(]dot[\])] ?| dot )"
_PROVIDER = r"(?:gmail|yahoo|hotmail|outlook|rediffmail|proton(?:mail)?|icloud)"
_EMAIL = regex.compile(
    rf"{_MAILBOX}(?:(?:{_AT}|{_SPELT_AT})(?!{_TIME_OR_RATE}){_HOST_PART}(?:(?:\.|{_SPELT_DOT}){_HOST_PART})+"
    rf"|(?: ?{_AT} ?| at ){_PROVIDER}(?:(?: ?\. ?|{_SPELT_DOT})(?:com?|in|me)\b)+|{_AT}{_PROVIDER}\b)",
    regex.IGNORECASE,
)

_NAME = r"[\p{Latin}0-9_]++(?:[.+-][\p{Latin}0-9_]++){0,20}+"
# With a space beside the @, only these tell an address from a word and a mention.
_UPI_APP = r"(?:ok(?:axis|sbi|icici|hdfcbank)|ybl|ibl|axl|apl|upi|pt(?:yes|sbi|axis|hdfc))\b"
# In a UPI address the person is the part before the @, and any word after it may be a bank.
_HANDLE = regex.compile(
    rf"(?<![\p{{Latin}}0-9_])(?!RT ?{_AT}){_NAME}(?:(?:{_UPI_AT}(?=[a-z]){_NAME})++| ?{_AT} ?{_UPI_APP})"
    r"|@\u2068[^\u2069\n]{1,100}\u2069"  # WhatsApp mentions a contact by their whole name.
    rf"|{_AT}(?!{_TIME_OR_RATE})(?:{_NAME}|\w+(?:\.\w+)*)|(?<![\w/])/?u/[\w-]{{3,}}",
    regex.IGNORECASE,
)

# With spaces in it, a PAN looks like "since 2014 I", so it must be in capitals or follow the word PAN.
_PAN = regex.compile(
    r"(?<![A-Za-z0-9])(?:[A-Za-z]{5}[-./_]?\d{4}[-./_]?[A-Za-z]|[A-Z]{5} ?(?!(?:19|20)\d\d [AI])\d{4} ?[A-Z]"
    r"|(?i:(?<=\bpan\b.{0,20})[a-z](?:[ -]?[a-z]){4}(?:[ -]?\d){4}[ -]?[a-z])"
    r"|\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]Z[A-Z\d])(?![A-Za-z0-9])"  # A GST number holds its owner's PAN.
)

_MARKUP = regex.compile(f"({MARKUP})", regex.IGNORECASE)
# Markdown escapes the underscores in a name, and some sites the slashes in a link.
_ESCAPED_WORD = regex.compile(r"(?<!\S)(?=\S*?(?:\\_|&#\w{2,3};))\S+")
_ESCAPE = regex.compile(r"\\_|&#(?:\d{2,3}|x[0-9a-fA-F]{2});")
_ATTRIBUTE_VALUE = regex.compile(r"""(?<==["'])[^"']+""")


def mask_identifiers(text: str) -> str:
    """Put `[url]`, `[email]`, `[user]`, `[id]` and `[phone]` in place of what identifies a person."""
    parts = _MARKUP.split(text)
    parts[::2] = (_mask_words(_ESCAPED_WORD.sub(_mask_escaped, words)) for words in parts[::2])
    parts[1::2] = (_mask_tag(tag) for tag in parts[1::2])
    return mask_numbers("".join(parts))


def _mask_tag(tag: str) -> str:
    return _mask_words(_ATTRIBUTE_VALUE.sub(_mask_escaped, tag))


def _mask_escaped(match: regex.Match[str]) -> str:
    plain = _ESCAPE.sub(lambda escape: html.unescape(escape[0].lstrip("\\")), match[0])
    masked = _mask_words(plain)
    return match[0] if masked == plain else masked


def _mask_words(text: str) -> str:
    # A URL may hold any of the others, and an address or a handle may hold what looks like a host.
    text = _EMAIL.sub("[email]", _URL.sub("[url]", text))
    text = _DOTTED.sub(_mask_bare_link, _LINK.sub("[url]", text))
    return _PAN.sub("[id]", _HANDLE.sub("[user]", text))


def _mask_bare_link(match: regex.Match[str]) -> str:
    if any(_BESIDE_AT.match(match.string, edge) for edge in match.span("host")):
        return match[0]  # part of a handle
    labels = match["host"].split(".")
    # The next sentence may follow the link without a space.
    for end in range(len(labels), 1, -1):
        rest = labels[end:]
        if _is_host(labels[:end], has_path=not rest and "/" in (match["path"] or "")[:-1]):
            return ".".join(["[url]", *rest]) + (match["path"] or "" if rest else "")
    return match[0]


def _is_host(labels: list[str], has_path: bool) -> bool:
    """Whether dotted words are a host's name, and not "done.in", "B.Com" or "5.am"."""
    *names, suffix = (label.lower() for label in labels)
    if not _public_suffixes().privatesuffix(".".join(labels)):
        return False
    if has_path:
        return not names[-1].isdecimal() or len(names[-1]) > 3
    if all(len(name) == 1 or (name.isdecimal() and len(name) < 5) for name in names):
        return False
    if suffix in _USUAL_SUFFIXES or names[-1] in _USUAL_SUFFIXES | {"ac", "nic"}:
        return True
    words = _common_words()
    if suffix in words and labels[-1].istitle() and labels[-2].islower():
        return False  # It starts a sentence.
    return not ((suffix in words or suffix in _FILE_EXTENSIONS) and words.issuperset(names))


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, only_icann=True)


@cache
def _common_words() -> frozenset[str]:
    """scripts/list_common_words.py writes the file."""
    return frozenset(Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").split())
