"""Who wrote a post, to whom, when and where, from whichever of the input's fields say so."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import regex

from tameez.dumps.readers.tweets import TWEET_FIELDS
from tameez.dumps.writers.values import to_text
from tameez.pipeline.result import Result
from tameez.review.times import Time, parse_time
from tameez.text.entities import HANDLE, LINK

# Best first. A dot steps into a nested record, and also matches a column such as `user.screen_name`.
_AUTHORS = """
    user.screenname author.username user.username author.screenname author.handle user.handle
    core.userresults.result.legacy.screenname core.userresults.result.core.screenname
    screenname username handle fromuser author user sender from sendername author.name author.displayname
    user.name author.id user.id sender.id from.id
"""
_REPLIED_TO = "inreplytoscreenname legacy.inreplytoscreenname inreplytouser.username"
_TIMES = """
    createdat legacy.createdat createdutc createdtime tweetcreatedat tweetcreated tweettime publishedat
    postedat datetime timestamp timestampms date tweetdate postdate created time
"""
_LINKS = "permalink tweeturl tweetlink statusurl posturl twitterurl url link"
_REPOSTS = """
    retweetedstatus retweetedtweet retweetedstatus.id legacy.retweetedstatusresult
    referencedtweets.retweeted.id
"""

_LONGEST_NAME = 100
_LONGEST_DATE = len("Jan 10, 2024")
_LONGEST_LINK = 2000
_BLANKS = ("", "na", "nan", "none", "null", "[deleted]")
_MENTION = regex.compile(rf"^\s*RT\s+{HANDLE}|{LINK}|(?P<handle>{HANDLE})", regex.IGNORECASE)
_REPOST = re.compile(r"\s*RT\s+@")
_X_FIELD = re.compile("tweet|screen_?name", re.IGNORECASE)
# X's ids hold the milliseconds since this moment, above their lowest 22 bits.
_X_EPOCH = datetime(2010, 11, 4, 1, 42, 54)


@dataclass(frozen=True, slots=True)
class Origin:
    """The `author` of a repost is the account that reposted it."""

    author: str | None
    targets: list[str]
    time: str | None
    link: str | None
    is_repost: bool


def origin_of(result: Result, fields: Mapping[str, Any]) -> Origin:
    text, time = result.text or "", time_of(fields)
    author = _name(fields, _AUTHORS)
    handles = [_name(fields, _REPLIED_TO), *(match["handle"] for match in _MENTION.finditer(text))]
    targets = dict.fromkeys(handle.lstrip("@＠").lower()[:_LONGEST_NAME] for handle in handles if handle)
    targets.pop((author or "").lower(), None)  # A thread replies to its own author.
    references = _record(fields.get("referenced_tweets") or fields.get("referenced_posts"))
    is_repost = (
        bool(_REPOST.match(text))
        or any(str(value).casefold() not in _BLANKS for value in _values(fields, _REPOSTS))
        or (isinstance(references, list) and any(_is_repost(reference) for reference in references))
    )
    return Origin(author, list(targets), time and str(time), _link(result.id, fields, time), is_repost)


def time_of(fields: Mapping[str, Any]) -> Time | None:
    for value in _values(fields, _TIMES):
        clock = next(_values(fields, "time"), value)
        # Chats and some scrapers keep the time of day in a column of its own.
        date = "" if clock is value else to_text(value).removesuffix("T00:00:00")
        whole = parse_time(f"{date} {to_text(clock)}") if 0 < len(date) <= _LONGEST_DATE else None
        if time := whole or parse_time(value):
            return time
    return None


def _name(fields: Mapping[str, Any], paths: str) -> str | None:
    for value in _values(fields, paths):
        if isinstance(value, str | int) and not isinstance(value, bool):
            name = str(value).strip().removeprefix("@")
            if name.casefold() not in _BLANKS and len(name) <= _LONGEST_NAME and not name.startswith("{"):
                return name
    return None


def _link(post_id: str, fields: Mapping[str, Any], time: Time | None) -> str | None:
    links = [
        value for value in _values(fields, _LINKS) if isinstance(value, str) and len(value) <= _LONGEST_LINK
    ]
    links = [f"https://www.reddit.com{link}" if link.startswith("/r/") else link for link in links]
    links = [link for link in links if link.startswith(("https://", "http://"))]
    if _is_on_x(post_id, fields, time):  # A tweet's `url` can be one that it shares.
        return next((link for link in links if post_id in link), f"https://x.com/i/web/status/{post_id}")
    return next(iter(links), None)


def _is_on_x(post_id: str, fields: Mapping[str, Any], time: Time | None) -> bool:
    if not (post_id.isascii() and post_id.isdecimal() and 10 <= len(post_id) <= 19):
        return False
    if "author_id" in fields or not TWEET_FIELDS.isdisjoint(fields) or any(map(_X_FIELD.search, fields)):
        return True
    if any(_values(fields, "user.screenname")):
        return True
    posted = _X_EPOCH + timedelta(milliseconds=int(post_id) >> 22)
    return time is not None and any(each and abs(each - posted) < timedelta(days=1) for each in time.readings)


def _is_repost(reference: Any) -> bool:
    return isinstance(reference, dict) and reference.get("type") in ("retweeted", "reposted")


def _values(fields: Mapping[str, Any], paths: str) -> Iterator[Any]:
    for key, rest in _routes(tuple(fields), paths):
        value = fields[key]
        if not rest:
            if value is not None and value != "":
                yield value
        elif isinstance(record := _record(value), dict):
            yield from _values(record, rest)


@lru_cache(maxsize=1024)
def _routes(keys: tuple[str, ...], paths: str) -> list[tuple[str, str]]:
    """Each key that starts one of the paths, with the rest of that path."""
    by_plain_name = {re.sub(r"[\W_]", "", str(key)).casefold(): key for key in reversed(keys)}
    return [
        (by_plain_name[name], ".".join(steps[taken:]))
        for steps in (path.split(".") for path in paths.split())
        for taken in range(len(steps), 0, -1)
        if (name := "".join(steps[:taken])) in by_plain_name
    ]


def _record(value: Any) -> Any:
    """A table holds a nested record as JSON."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
