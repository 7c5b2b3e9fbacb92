"""Messages for a terminal, where a post or a file name must stay text."""

import os
import re
import sys

# Control characters can move the cursor or retitle a window; direction overrides can reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out what a terminal would obey, as in `\x1b`. Tabs and line breaks stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python leaves an argument's UTF-8 undecoded. Paths must stay as they are."""
    if not re.search("[\udc80-\udcff]", argument):
        return argument
    try:
        return os.fsencode(argument).decode("utf-8", "replace")
    except UnicodeEncodeError:
        return argument


def typed_words(value: str | list[str] | None) -> str | list[str] | None:
    """`as_typed` as the callback of an option, repeatable or not."""
    return list(map(as_typed, value)) if isinstance(value, list) else value and as_typed(value)


def say(message: str) -> None:
    """Write to standard error, which leaves standard output to the results."""
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"Warning: {message}")
