"""The posts of an X account archive, with long posts joined to their text in note-tweet.js."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from itertools import chain
from typing import Any

from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.json_records import json_records
from tameez.dumps.readers.json_values import Value, json_values
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.tweets import TEXT_FIELDS, dig, unescape
from tameez.errors import TameezError

_PREFIX = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.(?P<kind>\w+)(?:\.part\d+)?\s*=\s*")
_POST_KINDS = re.compile(r"(?:community_|deleted_)?tweets?(?:_\d+_\d+)?")
# The two files spell links differently, and a note leaves out the handles that a reply starts with.
_NOT_COMPARED = re.compile(r"https?://\S+|@\w+|[\W_]")
_SECONDS_APART = (0, 1, -1, 2, -2)


def is_archive(source: Source) -> bool:
    return bool(_PREFIX.match(source.head))


def archive_posts(source: Source) -> Iterator[Post]:
    context, (kind, values) = source.context, _part(source)
    if not _POST_KINDS.fullmatch(kind):
        raise TameezError(
            f"It is the {kind.replace('_', ' ')} part of an account archive. "
            "Give the archive's zip file, its folder, or data/tweets.js."
        )
    notes = _notes(context) if context.text_column in (None, *TEXT_FIELDS) else {}
    for post in pick_posts(json_records(values, context), context):
        whole = notes and post.text and _note_for(post, post.text, notes)
        yield replace(post, text=whole) if whole else post


def _part(source: Source) -> tuple[str, Iterator[Value]]:
    """The kind and the JSON in `window.YTD.<kind>.part0 = [...]`."""
    pieces = source.pieces()
    first = next(pieces)
    if prefix := _PREFIX.match(first):
        first = "\n" * prefix[0].count("\n") + first[prefix.end() :]  # Line numbers must survive the cut.
    return prefix["kind"] if prefix else "", json_values(chain([first], pieces))


def _notes(context: Context) -> dict[int, list[str]]:
    """The account's long posts, by the second in which each was written."""
    notes = defaultdict(list)
    for stream in context.notes():
        for entry in _part(Source(stream, context))[1]:
            note = dig(entry.value, "noteTweet")
            text, time = dig(note, "core", "text"), _seconds(dig(note, "createdAt"))
            if isinstance(text, str) and time is not None:
                notes[round(time)].append(unescape(text))
            else:
                context.warn("part of note-tweet.js is unreadable, so some long posts stay cut short.")
    return dict(notes)


def _note_for(post: Post, text: str, notes: dict[int, list[str]]) -> str | None:
    """The note written at the post's time that starts as the post does. A thread's posts share a second."""
    time = _seconds(post.fields.get("created_at"))
    # A short post can be the start of its neighbour by chance.
    if time is None or not ("…" in text[-80:] or len(text) > 200):
        return None
    start = _NOT_COMPARED.sub("", text)
    near = (note for apart in _SECONDS_APART for note in notes.get(round(time) + apart, ()))
    return next((note for note in near if _NOT_COMPARED.sub("", note).startswith(start)), None)


def _seconds(time: Any) -> float | None:
    """Read `2024-05-01T10:00:00.000Z` and `Wed May 01 10:00:00 +0000 2024`, whatever the locale."""
    if not isinstance(time, str):
        return None
    try:
        if time[:1].isdecimal():
            return datetime.fromisoformat(time).timestamp()
        _, month, day, clock, zone, year = time.split()
        return parsedate_to_datetime(f"{day} {month} {year} {clock} {zone}").timestamp()
    except (ValueError, OverflowError, OSError):
        return None
