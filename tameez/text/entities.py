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
# A link without the words that were typed straight after it. A shortener's path has no marks.
LINK_ALONE = (
    r"\b(?:https?://)?(?:t\.co|pic\.twitter\.com|bit\.ly)/\w*(?:[?#]\w+=\S*)?"
    r"|(?:\bhttps?://|\bwww\.|\byoutu\.be/)(?:(?![,;!)]\p{L}+(?![\w/=&%-]|\.\w)|\.{2,}\p{L}|\\[nrt])"
    r"(?:\.++|[^\s…<>\"“”\p{So}]))*"
)
_TAGS = "a b i u s p br hr em li ol ul tr td th div img pre span code font strong blockquote h[1-6]".split()
# Only `class`, `rel` and `style` may hold spaces, or a tag could hide a sentence.
_ATTRIBUTE = r"""(?:class|rel|style)="[\w :;#-]{0,80}"|[\w-]{1,30}=(?:"[^\s"<>]*"|'[^\s'<>]*'|[^\s"'<>]+)"""
LINE_BREAK = r"(?-i:\\{1,2}[nr])|<br ?/?>|</(?:p|div|li|tr|blockquote|h[1-6])>"
# HTML tags, and line breaks and tabs that were saved as a backslash and a letter. They part words.
MARKUP = rf"(?-i:\\{{1,2}}[nrt])|</?(?:{'|'.join(_TAGS)})(?: +(?:{_ATTRIBUTE})){{0,12}} ?/?>"
