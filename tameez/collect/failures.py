"""When X says no or goes quiet: what that means, and whether to try again."""

import json
from collections.abc import Callable
from time import sleep, time
from typing import Any, TypeVar

import requests

from tameez.collect.connection import TOKEN_VARIABLE, Connection
from tameez.errors import TameezError

Reply = TypeVar("Reply")

# Seconds before each new try. Once they are used up without progress, the run stops.
WAITS = (5, 10, 20, 40, 80, 160)
SHORTEST_RATE_WAIT = 60
LONGEST_RATE_WAIT = 16 * 60  # X's windows last 15 minutes

_MEANINGS = {
    400: ("X did not accept the request", "Check the query; a search reaches back seven days at most."),
    401: (
        "X did not accept the token",
        f"Check that {TOKEN_VARIABLE} holds your app's current bearer token.",
    ),
    402: ("The X account has no credit left", "Add credit in X's developer console."),
    403: ("This app may not make that request", "Check its project and access in X's developer console."),
    429: ("X's rate limit or usage cap was reached", "Stop other collectors on this app, or try later."),
}


class Refusal(Exception):
    """X answered 200, with errors in place of what was asked for."""


class Disconnection(requests.ConnectionError):
    """X ended a stream, and gave this reason."""


class Retries:
    """Bounded back-off over one collection."""

    def __init__(self, connection: Connection, report: Callable[[str], None]) -> None:
        self._connection = connection
        self._report = report
        self._failures = 0

    def call(self, request: Callable[[], Reply]) -> Reply:
        """Make the request until it works, or raise a `TameezError` that says why it does not."""
        while True:
            try:
                reply = request()
            except Refusal as refusal:
                raise TameezError(self._connection.without_token(str(refusal))) from None
            except requests.RequestException as error:
                self._wait_or_stop(error)
            else:
                self.forget_failures()
                return reply

    def forget_failures(self) -> None:
        self._failures = 0

    def _wait_or_stop(self, error: requests.RequestException) -> None:
        cause, next_step = _explain(error)
        cause = self._connection.without_token(cause)[:500]
        if self._failures == len(WAITS):
            raise TameezError(f"{cause}. Gave up after {len(WAITS) + 1} tries. {next_step}") from None
        seconds = _seconds_to_wait(error.response, WAITS[self._failures])
        if seconds is None:
            raise TameezError(f"{cause}. {next_step}") from None
        self._failures += 1
        self._report(f"{cause}. Trying again in {seconds:.0f} s.")
        sleep(seconds)


def said_by_x(reply: Any) -> str:
    """The words of an error reply, in any of the shapes that X uses."""
    if isinstance(reply, list):
        return "; ".join(filter(None, map(said_by_x, reply)))
    if isinstance(reply, dict):
        keys = ("errors", "message", "detail", "details", "title")
        return next(filter(None, (said_by_x(reply.get(key)) for key in keys)), "")
    return " ".join(reply.split()).rstrip(".") if isinstance(reply, str) else ""


def _explain(error: requests.RequestException) -> tuple[str, str]:
    if isinstance(error, Disconnection):
        return f"X ended the stream ({error})", "Try later."
    if error.response is None:
        if isinstance(error, requests.JSONDecodeError):
            return "X's reply was not JSON", "Check whether a proxy or a login page is in the way."
        if isinstance(error, requests.exceptions.SSLError):
            return "No secure connection to X could be made", "Check the proxy and its certificates."
        cause = (
            "X did not answer in time"
            if isinstance(error, requests.Timeout)
            else "The connection to X failed"
        )
        return cause, "Check the network."
    status = error.response.status_code
    cause, next_step = _MEANINGS.get(status, ("X could not serve the request", "Try later."))
    if _has_too_many_connections(error.response):
        cause, next_step = "X holds another stream open for this app", "Stop other collectors on this app."
    try:
        said = said_by_x(json.loads(error.response.content))
    except ValueError:
        said = ""
    return f"{cause} (HTTP {status}{': ' if said else ''}{said})", next_step


def _has_too_many_connections(response: requests.Response) -> bool:
    return response.status_code == 429 and "TooManyConnections" in response.text


def _seconds_to_wait(response: requests.Response | None, back_off: float) -> float | None:
    """None where waiting will not help."""
    if response is None or response.status_code >= 500 or response.status_code == 408:
        return back_off
    if response.status_code != 429 or "UsageCapExceeded" in response.text:
        return None
    if _has_too_many_connections(response):
        return back_off  # X soon notices that a dropped stream has gone, and posts are missed until then
    # Every reply carries the reset time. It says when to retry only if the quota is used up.
    reset = response.headers.get("x-rate-limit-reset", "")
    if not reset.isdecimal() or response.headers.get("x-rate-limit-remaining", "0") != "0":
        return max(back_off, SHORTEST_RATE_WAIT)
    seconds = max(back_off, int(reset) - time() + 1)
    return seconds if seconds <= LONGEST_RATE_WAIT else None
