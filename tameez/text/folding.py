"""One spelling for characters that look alike or mean the same."""

import string
import unicodedata

import regex

_LOOK_ALIKES = str.maketrans(
    "авсԁеԍһніјкӏморԛѕтѵԝхуαβεικνορτυχıɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ’‘`´“”",
    "abcdeghhijklmopqstvwxyabeikvoptuxigabcdefghijklmnoprstuvwyz''''\"\"",
)
# Invisible characters, accents, the nukta (which Hindi typists use at whim), and emoji variants.
_IGNORED = regex.compile(
    r"[\p{DI}\p{Cc}\p{Cs}\u0300-\u036f\u093c\p{Emoji_Modifier}"
    r"\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\u20e4-\u20f0\ufe20-\ufe2f]"  # decorations
)
_PILE_OF_MARKS = regex.compile(r"([\p{M}\p{Cf}\p{DI}\uff9e\uff9f]{30})[\p{M}\p{Cf}\p{DI}\uff9e\uff9f]+")
# Alphabets in circles, squares and brackets, which Unicode counts as symbols.
_ENCLOSED = {
    first + at: letter
    for first in (0x249C, 0x24B6, 0x24D0, 0x1F110, 0x1F130, 0x1F150, 0x1F170)
    for at, letter in enumerate(string.ascii_lowercase)
}
_ENCLOSED_WORD = regex.compile(r"(?:[\u249c-\u24e9\U0001f110-\U0001f189]\ufe0f?){2,}")


def fold(text: str) -> str:
    """Lower case, without accents or invisible characters, and with look-alike letters made Latin."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", without_piles(text).translate(_LOOK_ALIKES)).casefold()
    return unicodedata.normalize("NFC", _IGNORED.sub("", plain)).translate(_LOOK_ALIKES)


def without_piles(text: str) -> str:
    """At most 30 marks on a letter: Unicode normalisation takes quadratic time to sort them."""
    return _PILE_OF_MARKS.sub(r"\1", text)


def unenclosed(text: str) -> str:
    """Words such as "ⓗⓘ" in plain letters, each in its place. One such letter alone may be an emoji."""
    return _ENCLOSED_WORD.sub(lambda word: word[0].translate(_ENCLOSED), text)
