"""One spelling for characters that look alike or mean the same."""

import unicodedata

import regex

_LOOK_ALIKES = str.maketrans(
    "авсԁеԍһніјкӏморԛѕтѵԝхуαβεικνορτυχıɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ’‘`´“”",
    "abcdeghhijklmopqstvwxyabeikvoptuxigabcdefghijklmnoprstuvwyz''''\"\"",
)
# Invisible characters, accents, the nukta (which Hindi typists use at whim), and emoji variants.
_IGNORED = regex.compile(r"[\p{DI}\p{Cc}\p{Cs}\u0300-\u036f\u093c\p{Emoji_Modifier}]")


def fold(text: str) -> str:
    """Lower case, without accents or invisible characters, and with look-alike letters made Latin."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.translate(_LOOK_ALIKES)).casefold()
    return unicodedata.normalize("NFC", _IGNORED.sub("", plain)).translate(_LOOK_ALIKES)
