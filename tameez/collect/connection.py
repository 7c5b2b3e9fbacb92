"""The HTTP session under tweepy, which adds what tweepy lacks: a timeout and a token that stays secret."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

import requests

from tameez.errors import TameezError

TOKEN_VARIABLE = "X_BEARER_TOKEN"
HOST_VARIABLE = "TAMEEZ_X_API"
# Seconds. A quiet stream sends a blank line every 20.
TIMEOUT = 30.0


class Connection(requests.Session):
    """Put this in place of a tweepy client's `session`.

    tweepy logs its headers, so it is never told the token: that is added here, on the way out.
    """

    def __init__(self) -> None:
        super().__init__()
        self._token = _token()
        self._host = _host()
        self.auth = self._sign

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        """Any refusal raises `requests.HTTPError`, which tweepy passes on and does not retry."""
        address = self._host + urlsplit(url).path if self._host else url
        options.update(timeout=TIMEOUT, allow_redirects=False)
        response = super().request(method, address, **options)
        if response.status_code >= 300:
            raise requests.HTTPError(response.text, response=response)
        return response

    def without_token(self, message: str) -> str:
        """A proxy's error page may repeat the request."""
        return message.replace(self._token, "[token]")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _token() -> str:
    # Windows keeps the quotes of `set NAME="value"`.
    token = os.environ.get(TOKEN_VARIABLE, "").strip().strip("\"'").removeprefix("Bearer ")
    if not token:
        raise TameezError(
            f"There is no token for X. Set the environment variable {TOKEN_VARIABLE} to your app's token."
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise TameezError(f"{TOKEN_VARIABLE} holds a space or a character that no token has. Copy it again.")
    return token


def _host() -> str:
    """Another address for the API, or nothing for tweepy's own."""
    host = os.environ.get(HOST_VARIABLE, "").strip().rstrip("/")
    if host and not re.fullmatch(
        r"https://[^\s@]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?", host
    ):
        raise TameezError(
            f"{HOST_VARIABLE} must be an https:// address, or an http:// one on this machine, "
            "since the token is sent to it. Correct it or unset it."
        )
    return host
