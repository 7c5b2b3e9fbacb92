"""Warnings about harm that was done to a file before it came here, and that no reader can undo."""

import re
from collections.abc import Iterable, Iterator

from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context

# Words of question marks: three in a row, or two with no letters beside them. "what?? really??" has neither.
_LOST_LETTERS = re.compile(r"(?<![^\s#])\?{2,}+(?:[ ,.!]++\?{2,}+){2}|^[ \d]*\?{3,}+ \?{2,}+[ ?\d.,!]*$")
_CUT = re.compile(r"^RT @\w+: .*…$|^.{100,}… https://t\.co/\w+$", re.DOTALL)
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|\d\.\d+[eE]\d\d|\d{17,}\.0")
# Excel keeps 15 digits. A real id ends in zeros now and then, but not several in a row.
_ROUNDED = re.compile(r"\d{15}0{3,5}")
_ROUNDED_RUN = 3
_IDS_LOST = (
    "ids were rounded when a spreadsheet or a program took them for numbers, and no longer identify posts. "
    "To get them back, export the original again with ids as text."
)


def warn_of_damage(posts: Iterable[Post], context: Context) -> Iterator[Post]:
    rounded = exact = 0
    for post in posts:
        if post.text:
            _check_text(post.text, post, context)
        if post.id and len(post.id) > 4:
            if _ROUNDED.fullmatch(post.id):
                rounded += 1
            else:
                rounded, exact = 0, exact + 1
            if rounded == _ROUNDED_RUN or _EXPONENT.fullmatch(post.id):
                context.warn(_IDS_LOST, post.source)
        yield post
    if rounded and not exact:
        context.warn(_IDS_LOST)


def _check_text(text: str, post: Post, context: Context) -> None:
    if "??" in text and _LOST_LETTERS.search(text):
        context.warn(
            "an earlier save seems to have turned Hindi or emoji into question marks. They cannot be "
            'restored: export the original again as UTF-8 (in Excel: "CSV UTF-8").',
            post.source,
        )
    if text.isascii():
        return
    if "\ufffd" in text:
        context.warn(
            "some characters were cut in two or are in another encoding than the rest, and read as '\ufffd'.",
            post.source,
        )
    if "…" in text[-40:] and _CUT.match(text):
        context.warn(
            "some posts seem cut short, and the file lacks their whole text. Only what is there was read.",
            post.source,
        )
