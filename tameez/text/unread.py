"""What of a post the models cannot read, for its script or its language."""

from typing import Literal, NamedTuple

from tameez.text.edits import Edit, apply_edits
from tameez.text.language import foreign_language, foreign_words
from tameez.text.scripts import has_unreadable_script, without_other_scripts


class Unread(NamedTuple):
    """`readable` is the post with spaces over what cannot be read, so positions in it are the post's own."""

    reason: Literal["unsupported_script", "unsupported_language"]
    readable: str


def unread(text: str) -> Unread | None:
    """None if the models can read the whole post. Else it may be flagged for the rest, but is never clean."""
    has_other_script = has_unreadable_script(text)
    readable = without_other_scripts(text) if has_other_script else text
    if language := foreign_language(readable):
        words = foreign_words(readable, language)
        readable = apply_edits(readable, (Edit(w.start, w.end, " " * (w.end - w.start)) for w in words))
    elif not has_other_script:
        return None
    return Unread("unsupported_script" if has_other_script else "unsupported_language", readable)
