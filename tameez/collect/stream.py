"""Collect posts as they are written."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import requests
import tweepy

from tameez.collect.collection import Collection, open_collection
from tameez.collect.connection import Connection
from tameez.collect.failures import Disconnection, Refusal, Retries, said_by_x
from tameez.collect.queries import check_query, reply_fields

MAX_RULE_LENGTH = 1024
# A connection that lasted this long resets the back-off, even if nobody posted.
STABLE_SECONDS = 60


def stream(
    query: str,
    output: Path,
    *,
    max_posts: int,
    resume: bool = False,
    replace_rules: bool = False,
    report: Callable[[str], None] = lambda message: None,
    progress: Callable[[int], None] = lambda posts: None,
) -> Collection:
    """Write posts to `output` until it holds `max_posts`.

    X keeps rules by app, and bills for what any of them matches. So other rules stop the run, unless
    `replace_rules` lets it delete them.
    """
    check_query(query, MAX_RULE_LENGTH)
    request: dict[str, str | None] = {"command": "stream", "query": query}
    with Connection() as connection, open_collection(output, request, resume=resume) as collection:
        if collection.posts >= max_posts:
            return collection
        retries = Retries(connection, report)
        listener = _Listener(collection, max_posts, retries, progress)
        listener.session = connection
        # The tag lets a later run know the rule that a killed one left behind.
        tag = f"tameez {hashlib.sha256(bytes(output.resolve())).hexdigest()[:12]}"
        retries.call(partial(_delete_other_rules, listener, query, tag, replace_rules, report))
        try:
            retries.call(partial(_add_rule, listener, query, tag))
            retries.call(partial(listener.listen, reply_fields(query)))
        finally:
            _withdraw_rule(listener, tag, report)
    return collection


class _Listener(tweepy.StreamingClient):
    """One connection a call. Every failure is raised, since tweepy would reconnect for ever."""

    def __init__(
        self, collection: Collection, max_posts: int, retries: Retries, progress: Callable[[int], None]
    ) -> None:
        super().__init__(bearer_token=None, return_type=dict)
        self._collection = collection
        self._max_posts = max_posts
        self._retries = retries
        self._progress = progress
        self._connected_at = 0.0

    def listen(self, fields: dict[str, str]) -> None:
        self._ending = requests.ConnectionError()
        self.filter(**fields)
        if self._collection.posts < self._max_posts:
            raise self._ending

    def on_connect(self) -> None:
        self._connected_at = monotonic()

    def on_keep_alive(self) -> None:
        if monotonic() - self._connected_at > STABLE_SECONDS:
            self._retries.forget_failures()

    def on_data(self, raw_data: bytes) -> None:
        try:
            reply = json.loads(raw_data)
        except ValueError:
            return  # a post that was cut off with its connection
        if not isinstance(reply, dict) or not reply.get("data"):
            # After such a notice X may leave the socket open, and send nothing more.
            self._ending = Disconnection(said_by_x(reply) or "no reason given")
            self.disconnect()
            return
        self._collection.add(reply)
        self._retries.forget_failures()
        self._progress(self._collection.posts)
        if self._collection.posts >= self._max_posts:
            self.disconnect()

    def on_closed(self, response: requests.Response) -> None:
        self.disconnect()

    def on_connection_error(self) -> None:
        self.disconnect()

    def on_exception(self, exception: Exception) -> None:
        raise exception


def _rules(client: tweepy.StreamingClient) -> list[dict[str, Any]]:
    return client.get_rules().get("data") or []


def _delete_other_rules(
    client: tweepy.StreamingClient, query: str, tag: str, replace: bool, report: Callable[[str], None]
) -> None:
    others = [rule for rule in _rules(client) if rule["value"] != query]
    foreign = "; ".join(repr(rule["value"]) for rule in others if rule.get("tag") != tag)
    if foreign and not replace:
        raise Refusal(
            f"This app has other stream rules, whose posts you would also get and pay for: {foreign}. "
            "Add --replace-rules to delete them, or use another app's token."
        )
    if foreign:
        report(f"Deleting this app's other stream rules: {foreign}")
    if others and (errors := client.delete_rules([rule["id"] for rule in others]).get("errors")):
        raise Refusal(f"X did not delete the other rules ({said_by_x(errors)}). Try again.")


def _add_rule(client: tweepy.StreamingClient, query: str, tag: str) -> None:
    if any(rule["value"] == query for rule in _rules(client)):
        return
    if errors := client.add_rules(tweepy.StreamRule(query, tag)).get("errors"):
        raise Refusal(f"X did not accept the query as a stream rule ({said_by_x(errors)}). Check the query.")


def _withdraw_rule(client: tweepy.StreamingClient, tag: str, report: Callable[[str], None]) -> None:
    """One try only: the user may be waiting on Ctrl-C."""
    try:
        if ours := [rule["id"] for rule in _rules(client) if rule.get("tag") == tag]:
            client.delete_rules(ours)
    except requests.RequestException:
        report("The stream rule could not be deleted. The next stream into this file will take it over.")
