"""The posts of an X account archive, with long posts joined to their text in note-tweet.js."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from itertools import chain
from typing import Any

from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.decoding import decode
from tameez.dumps.readers.json_records import json_records
from tameez.dumps.readers.json_values import json_values
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.streams import Stream
from tameez.dumps.readers.tweets import TEXT_FIELDS, dig, unescape
from tameez.errors import TameezError

# Opens the note files that belong to the posts being read.
NoteFiles = Callable[[], Iterable[Stream]]

ARCHIVE_PREFIX = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.(?P<kind>\w+)(?:\.part\d+)?\s*=\s*")
_POST_KINDS = re.compile(r"(?:community_|deleted_)?tweets?(?:_\d+_\d+)?")
# The two files spell links differently, and a note leaves out the handles that a reply starts with.
_NOT_COMPARED = re.compile(r"https?://\S+|@\w+|[\W_]")
_SECONDS_APART = 2


def archive_posts(kind: str, pieces: Iterator[str], context: Context, notes: NoteFiles) -> Iterator[Post]:
    """`pieces` is the JSON after `window.YTD.<kind>.part0 =`."""
    if not _POST_KINDS.fullmatch(kind):
        raise TameezError(
            f"It is the {kind.replace('_', ' ')} part of an account archive. "
            "Give the archive's zip file, its folder, or data/tweets.js."
        )
    posts = pick_posts(json_records(json_values(pieces), context), context)
    # An empty name gives a temporary database that spills to disk, so memory stays bounded.
    with closing(sqlite3.connect("", check_same_thread=False)) as store:
        store.execute("create table notes (time real, text text)")
        store.execute("create index by_time on notes (time)")
        if context.text_column in (None, *TEXT_FIELDS):
            for stream in notes():
                store.executemany("insert into notes values (?, ?)", _read_notes(stream, context))
        has_notes = store.execute("select 1 from notes").fetchone()
        for post in posts:
            if has_notes and post.text and (whole := _note_for(post, post.text, store)):
                post = replace(post, text=whole)
            yield post


def _read_notes(stream: Stream, context: Context) -> Iterator[tuple[float, str]]:
    pieces = decode(stream, context)
    head = next(pieces, "")
    prefix = ARCHIVE_PREFIX.match(head)
    rest = head[prefix.end() :] if prefix else head
    for _, value, problem in json_values(chain(filter(None, [rest]), pieces)):
        text, time = dig(value, "noteTweet", "core", "text"), _seconds(dig(value, "noteTweet", "createdAt"))
        if problem or not isinstance(text, str) or time is None:
            context.warn("part of note-tweet.js is unreadable, so some long posts stay cut short.")
        else:
            yield time, text


def _note_for(post: Post, text: str, store: sqlite3.Connection) -> str | None:
    """The note written at the post's time that starts as the post does. A thread's posts share a second."""
    time = _seconds(post.fields.get("created_at"))
    if time is None:
        return None
    query = "select text from notes where time between ? and ? order by abs(time - ?)"
    near = store.execute(query, (time - _SECONDS_APART, time + _SECONDS_APART, time)).fetchall()
    if not near:
        return None
    start = _NOT_COMPARED.sub("", text)
    is_cut = "…" in text[-80:]
    for (note,) in near:
        # A short post can be the start of its neighbour by chance.
        if (is_cut or len(text) > 200) and _NOT_COMPARED.sub("", unescape(note)).startswith(start):
            return unescape(note)
    return None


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
