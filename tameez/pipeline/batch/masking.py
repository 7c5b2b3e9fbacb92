"""Masks for the parts of a post that lead to a person."""

import regex

from tameez.text.entities import EMAIL, LINK

# These are wider than the models' patterns: here a miss exposes someone, and a false hit costs a word.
_HOST = r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,8}"
_ANY_LINK = (
    rf"{LINK}|(?:https?|ftp)://\S+|www\.[a-z0-9]\S*|(?:t\.co|pic\.twitter\.com)/\S+"
    rf"|{_HOST}(?:[a-z]{{2,12}}/\S+|(?:com|org|net|edu|gov|info|io|co|(?:ac|nic)\.in)\b(?:[./?:]\w\S*)?)"
)
_ANY_EMAIL = rf"{EMAIL}|[\w.+-]{{1,64}}[@＠][\w-]{{1,63}}(?:\.[\w-]{{1,63}})+"
_ANY_HANDLE = r"[@＠][A-Za-z0-9_]+"

_GAP = r"[\p{Zs}\p{Pd}\p{Cf}.()]{0,3}"
_PHONE = rf"[+＋]?\(?\d(?:{_GAP}\d){{7,}}|(?<!\d)\d{{3}}-\d{{4}}(?!\d)"
_YEAR = r"(?:19|20)\d\d"
_DATE_OR_AMOUNT = (
    rf"(?<![\d+])(?:{_YEAR}[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./]{_YEAR}"
    rf"|{_YEAR} ?\p{{Pd}} ?{_YEAR}|\d\d?:\d\d:\d\d(?:\.\d{{1,9}})?|\d{{1,3}}0{{6,}})(?![-.]?\d)"
)

_MASKS = [
    (regex.compile(pattern, regex.IGNORECASE), mask)
    for pattern, mask in [
        # A link goes whole, whatever it holds; but the host of an address is no link.
        (r"(?:https?|ftp)://\S+", "[url]"),
        (_ANY_EMAIL, "[email]"),
        (_ANY_LINK, "[url]"),
        (_ANY_HANDLE, "[user]"),
        (rf"(?:{_DATE_OR_AMOUNT})(*SKIP)(*FAIL)|{_PHONE}", "[phone]"),
    ]
]


def mask_contacts(text: str) -> str:
    """Put `[user]`, `[url]`, `[email]` and `[phone]` for handles, links, addresses and phone numbers."""
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return text
