"""WhatsApp's "Export chat", from Android or iOS."""

import re
from collections.abc import Iterator

from tameez.dumps.post import Post
from tameez.dumps.readers import limits
from tameez.dumps.readers.context import Record
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.source import Source

# Both follow the phone's locale. They are kept as written, so the order of day and month does not matter.
_DATE = r"(?P<date>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?)"
_TIME = r"(?P<time>(?:[^\W\d]{1,8} ?)?\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\d\]:,;\t-]{1,12}?)?)"
# `01/02/2024, 10:10 am - Asha: hello` on Android, and `[01/02/24, 10:10:00] Asha: hello` on iOS.
_EXPORTED = rf"(?P<ios>\[)?{_DATE},?\s{_TIME}(?(ios)\]\s|\s[-–]\s)"
# Messages that were copied have `[10:10 am, 01/02/2024]` from a computer, `[01/02, 10:10 am]` from a phone.
_COPIED = (rf"\[{_TIME},\s{_DATE}\]\s", rf"\[(?P<date>\d\d?[./-]\d\d?\.?),\s{_TIME}\]\s")
_MESSAGES = [
    re.compile(rf"[\u200e\ufeff]*{stamp}(?:(?P<sender>[^\r\n]{{1,100}}?):(?:\s|$))?(?P<text>.*)")
    for stamp in (_EXPORTED, *_COPIED)
]
# iOS gives a notice a sender, and starts it with a left-to-right mark.
_IOS_NOTICE = re.compile(r"\u200e.*\b(?:added|removed|left|joined|created|changed|end-to-end encrypted)\b.*")


def is_whatsapp(source: Source) -> bool:
    return _message_pattern(source) is not None


def _message_pattern(source: Source) -> re.Pattern[str] | None:
    """One for the whole file, since a message may quote others that were copied."""
    return next((pattern for pattern in _MESSAGES if _fits(pattern, source)), None)


def _fits(pattern: re.Pattern[str], source: Source) -> bool:
    lines = [line for line in re.split("[\r\n]+", source.head) if line.strip()]
    stamped = [match for line in lines if (match := pattern.match(line))]
    if not stamped or (stamped[0].string != lines[0] and 2 * len(stamped) < len(lines)):
        return False
    if "whatsapp chat" in source.context.name.lower() or "end-to-end encrypted" in lines[0]:
        return True  # A large group's export may start with little but people joining.
    # A log has times too. Its lines name no sender, and would be passed over as notices.
    return 4 * sum(bool(match["sender"]) for match in stamped) >= len(stamped)


def whatsapp_posts(source: Source) -> Iterator[Post]:
    return pick_posts(_messages(source), source.context)


def _messages(source: Source) -> Iterator[Record | Post]:
    for number, match, lines in _entries(source):
        if lines is None:
            yield source.context.broken(number, limits.TOO_LARGE)
        elif match and (not match["sender"] or _IOS_NOTICE.fullmatch("\n".join(lines).rstrip())):
            source.context.tally.notices += 1  # "Asha added Ravi"
        elif match or any(lines):
            about = {name: match and match[name] for name in ("date", "time", "sender")}
            yield Record(number, about | {"text": "\n".join(lines).strip()})


def _entries(source: Source) -> Iterator[tuple[int, re.Match[str] | None, list[str] | None]]:
    """Each line with a time, and the lines up to the next. They are None if they pass the limit."""
    pattern = _message_pattern(source) or _MESSAGES[0]
    start, opening, size = 1, None, 0
    lines: list[str] = []
    for number, whole in enumerate(source.lines(), 1):
        line = (whole or "").rstrip("\r\n")
        if match := pattern.match(line):
            yield start, opening, lines if size <= limits.MAX_RECORD else None
            start, opening, size, lines, line = number, match, 0, [], match["text"]
        size += limits.MAX_RECORD + 1 if whole is None else len(whole)
        if size <= limits.MAX_RECORD:
            lines.append(line)
    yield start, opening, lines if size <= limits.MAX_RECORD else None
