"""Closing idle connections. Uvicorn times one out only between requests, and only while it is silent."""

import asyncio
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 1000
SECONDS_FOR_HEADERS = 10


def connection_class() -> type[asyncio.Protocol]:
    """For uvicorn's `http` setting, with the app inside `tracking_connections`."""
    opened: set[asyncio.Protocol] = set()
    idle: dict[asyncio.Protocol, asyncio.Transport] = {}  # waiting on their clients, the longest first

    class Connection(H11Protocol):
        def __init__(self, *, app_state: dict[str, Any], **options: Any) -> None:
            super().__init__(app_state=app_state | {"connection": self}, **options)
            self._requests = 0  # pipelined requests can overlap
            self._header_timer: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            if len(opened) >= MAX_CONNECTIONS and idle:
                idle.pop(next(iter(idle))).abort()
            opened.add(self)
            self._await_request()

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            opened.discard(self)
            idle.pop(self, None)
            self._stop_timer()

        def headers_received(self) -> None:
            self._requests += 1
            self._stop_timer()

        def body_received(self) -> None:
            idle.pop(self, None)

        def request_ended(self) -> None:
            self._requests -= 1
            if not self._requests and self in opened:
                self._await_request()

        def _await_request(self) -> None:
            idle.pop(self, None)
            idle[self] = self.transport
            loop = asyncio.get_running_loop()
            self._header_timer = loop.call_later(SECONDS_FOR_HEADERS, self.transport.close)

        def _stop_timer(self) -> None:
            if self._header_timer:
                self._header_timer.cancel()

    return Connection


def tracking_connections(app: ASGIApp) -> ASGIApp:
    async def tracked(scope: Scope, receive: Receive, send: Send) -> None:
        connection = scope["state"]["connection"]

        async def tracked_receive() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                connection.body_received()
            return message

        connection.headers_received()
        try:
            await app(scope, tracked_receive, send)
        finally:
            connection.request_ended()

    return tracked
