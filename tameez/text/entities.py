"""Patterns for the parts of a post that are no prose. Compile them with `regex`, ignoring case."""

LINK = r"(?:\bhttps?://|\bwww\.|\b(?:t\.co|pic\.twitter\.com|bit\.ly|youtu\.be)/)\S+"
# Written without "https://". The view reads it as words, but a rewrite may not alter it.
BARE_LINK = r"(?<![\w-])[\w-]{1,63}\.(?:[a-z]{2,6}/\S+|(?:com|org|net|gov|edu)\b)"
ENTITY = r"&(?:[a-z]{2,6}|#\d{2,7}|#x[\da-f]{2,6});"
EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
HANDLE = r"(?<![\w@])[@＠][A-Za-z0-9_]+"
HASHTAG = r"(?<![\w&])[#＃]\w*\p{L}\w*"
# What corpora put in place of a handle or a link.
PLACEHOLDER = r"<handle replaced>|<(?:user|url)>|\[(?:user|url)\]"
