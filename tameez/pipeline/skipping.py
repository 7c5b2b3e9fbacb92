"""What of a post the models can read."""

from typing import NamedTuple

import regex

from tameez.dumps.post import LONGEST_POST
from tameez.pipeline.posts import Detector
from tameez.pipeline.result import SkippedReason
from tameez.text.unread import unread

MOST_TOKENS = 32_000  # the longest real text has 27,000; a flood of symbols would have 100,000
_BLANK = regex.compile(r"[\s\p{DI}\p{Cc}]*")


class Readable(NamedTuple):
    text: str | None  # the post, with spaces over any part that cannot be read
    reason: SkippedReason | None = None  # to skip the post, unless `text` is flagged


def readable(text: str | None, detector: Detector) -> Readable:
    if text is None or _BLANK.fullmatch(text):
        return Readable(None, "empty")
    if len(text) > LONGEST_POST or (
        len(text) > MOST_TOKENS // 8 and detector.token_count(text) > MOST_TOKENS
    ):
        return Readable(None, "too_long")
    if part := unread(text):
        return Readable(part.readable, part.reason)
    return Readable(text)
