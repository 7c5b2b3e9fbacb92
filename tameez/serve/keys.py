"""Checking the API key."""

import hmac
from collections.abc import Mapping

from tameez.serve.errors import Refusal


def keys_in(headers: Mapping[str, str], query: Mapping[str, str]) -> list[str]:
    """Header names are in lower case."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else ""
    return [bearer, headers.get("x-goog-api-key", ""), query.get("key", "")]


def check_key(key: str | None, given: list[str]) -> None:
    if key is not None and not any(hmac.compare_digest(each.encode(), key.encode()) for each in given):
        problem = "The API key is not valid" if any(given) else "This server needs an API key"
        raise Refusal(401, f"{problem}. Send it as 'Authorization: Bearer KEY', or as ?key=KEY.")
