"""Which posts the models cannot read."""

import regex

from tameez.dumps.post import LONGEST_POST
from tameez.pipeline.result import SkippedReason

_BLANK = regex.compile(r"[\s\p{DI}\p{Cc}]*")


def reason_to_skip(text: str | None, script: str) -> SkippedReason | None:
    if text is None or _BLANK.fullmatch(text):
        return "empty"
    if len(text) > LONGEST_POST:
        return "too_long"
    return "unsupported_script" if script == "other" else None
