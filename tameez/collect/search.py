"""Collect posts of the last seven days, newest first."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import tweepy

from tameez.collect.collection import Collection, open_collection
from tameez.collect.connection import Connection
from tameez.collect.failures import Refusal, Retries, said_by_x
from tameez.collect.queries import check_query, reply_fields
from tameez.errors import TameezError

MAX_QUERY_LENGTH = 512
SMALLEST_PAGE = 10
LARGEST_PAGE = 100


def search(
    query: str,
    output: Path,
    *,
    max_posts: int,
    since: datetime | None = None,
    until: datetime | None = None,
    resume: bool = False,
    report: Callable[[str], None] = lambda message: None,
    progress: Callable[[int], None] = lambda posts: None,
) -> Collection:
    """Write pages to `output` until it holds `max_posts`, or up to nine more. Naive times are UTC."""
    check_query(query, MAX_QUERY_LENGTH)
    start, end = _timestamp(since), _timestamp(until)
    if start and end and start >= end:
        raise TameezError(f"No post is later than {start} and earlier than {end}. Check --since and --until.")
    client = tweepy.Client(return_type=dict)
    request = {"command": "search", "query": query, "since": start, "until": end}
    with Connection() as client.session, open_collection(output, request, resume=resume) as collection:
        retries = Retries(client.session, report)
        get_page = partial(_page, client, query=query, start_time=start, end_time=end, **reply_fields(query))
        tokens_used = set()
        while collection.posts < max_posts and not collection.exhausted:
            if collection.next_token in tokens_used:
                raise TameezError("X is sending the same pages again. Try later with --resume.")
            tokens_used.add(collection.next_token)
            size = _page_size(max_posts - collection.posts)
            collection.add(
                retries.call(partial(get_page, max_results=size, next_token=collection.next_token))
            )
            progress(collection.posts)
    return collection


def _page_size(wanted: int) -> int:
    """Never leave fewer than a smallest page for last: 105 is fetched as 95 and 10."""
    if wanted <= LARGEST_PAGE:
        return max(wanted, SMALLEST_PAGE)
    return min(LARGEST_PAGE, wanted - SMALLEST_PAGE)


def _page(client: tweepy.Client, **parameters: Any) -> dict[str, Any]:
    page = client.search_recent_tweets(**{name: value for name, value in parameters.items() if value})
    if not isinstance(page, dict) or not isinstance(page.get("meta"), dict):
        raise Refusal(f"X sent no page of results ({said_by_x(page) or 'no reason given'}). Check the query.")
    return page


def _timestamp(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
