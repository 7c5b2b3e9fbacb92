"""Masks for the parts of a post that lead to a person."""

import regex

from tameez.text.entities import EMAIL, LINK

# These are wider than the models' patterns: here a miss exposes someone, and a false hit costs a word.
_HOST = r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,8}"
_ANY_LINK = (
    rf"{LINK}|(?:https?|ftp)://\S+|www\.[a-z0-9]\S*|(?:t\.co|pic\.twitter\.com)/\S+"
    rf"|{_HOST}(?:[a-z]{{2,12}}/\S+|(?:com|org|net|edu|gov|info|io|co|(?:ac|nic)\.in)\b(?:[./?:]\w\S*)?)"
)
_AT = r"(?:[@＠﹫]|&#64;|&#x40;)\p{Cf}*"
_MAILBOX = r"[\w.+-]{1,64}"
# People spell an address out to get it past filters.
_SPELT_AT, _SPELT_DOT = r" ?[\[(]at[\])] ?", r"(?: ?[\[(]dot[\])] ?| dot )"
_PROVIDER = r"(?:gmail|yahoo|hotmail|outlook|rediffmail|proton(?:mail)?|icloud)"
_ANY_EMAIL = (
    rf"{EMAIL}|{_MAILBOX}(?:{_AT}|{_SPELT_AT})[\w-]{{1,63}}(?:(?:\.|{_SPELT_DOT})[\w-]{{1,63}})+"
    rf"|{_MAILBOX}(?: ?{_AT} ?| at ){_PROVIDER}(?:(?: ?\. ?|{_SPELT_DOT})(?:com?|in|me)\b)+"
)
# In a UPI payment address, the person is the part before the @.
_UPI_BANK = r"(?:ok(?:axis|sbi|icici|hdfcbank)|[yi]bl|a[xp]l|upi|paytm|pt(?:yes|axis|sbi|hdfc))"
_ANY_HANDLE = rf"{_MAILBOX}{_AT}{_UPI_BANK}\b|{_AT}(?:[A-Za-z0-9_]+|\w+)"

_DIGIT = r"[\d⓪①-⑨⓿❶-❾➀-➈➊-➒]"
# The marks are those of a keycap emoji.
_GAP = r"[\p{Zs}\p{Pd}\p{Cf}.()\ufe0f\u20e3]{0,5}"
# Any sign may part the groups that phone numbers are usually written in.
_SIGNS = r"[\W_]{1,5}"
_GROUPED = rf"(?<!\d)(?:\d{{5,7}}{_SIGNS}\d{{5}}|\d{{3}}{_SIGNS}\d{{3}}{_SIGNS}\d{{4}}|\d{{3}}-\d{{4}})(?!\d)"
_PHONE = rf"\(?[+＋]?\(?{_DIGIT}(?:{_GAP}{_DIGIT}){{7,}}[\ufe0f\u20e3]*|{_GROUPED}"
_INDIAN_MOBILE = r"(?:91|0)?[6-9]\d{9}"
_YEAR = r"(?:19|20)\d\d"
_DATE_OR_AMOUNT = (
    rf"(?<![\d+])(?:{_YEAR}[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./]{_YEAR}"
    rf"|{_YEAR} ?\p{{Pd}} ?{_YEAR}|\d\d?:\d\d:\d\d(?:\.\d{{1,9}})?|(?!{_INDIAN_MOBILE}\b)\d{{1,3}}0{{6,}})"
    r"(?![-.]?\d)"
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


def is_mobile_number(digits: str) -> bool:
    """Whether a bare number has the form of an Indian mobile's, which few counts or times have."""
    return len(digits) < 14 and regex.fullmatch(_INDIAN_MOBILE, str(int(digits))) is not None


def mask_contacts(text: str) -> str:
    """Put `[user]`, `[url]`, `[email]` and `[phone]` for handles, links, addresses and phone numbers."""
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return text
