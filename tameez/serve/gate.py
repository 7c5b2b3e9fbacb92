"""What every request passes first: the key, the limits on its body, and the log."""

import asyncio
import hmac
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tameez.serve.errors import Refusal
from tameez.serve.settings import Settings

_SECONDS_FOR_A_BODY = 30
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, log: Callable[[str], None]) -> None:
        self._app, self._settings, self._log = app, settings, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), None

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with suppress(ClientDisconnect):
                if scope["method"] == "POST":
                    receive = await self._admitted(Request(scope, receive))
                await self._app(scope, receive, noting_status)
        except Refusal as refusal:
            await refusal.reply()(scope, receive, noting_status)
        except Exception as error:
            # An error's message can quote the post, so only its kind and place are logged.
            self._log(f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}")
            if status is None:
                failure = Refusal(500, "The request failed. The server's log says where.")
                await failure.reply()(scope, receive, noting_status)
        # The route, never the address as sent, which can hold a key or a post.
        route = getattr(scope.get("route"), "path", "-")
        method = scope["method"] if scope["method"] in _METHODS else "-"
        self._log(f"{method} {route} {status or 'abandoned'} {1000 * (time.perf_counter() - started):.0f} ms")

    async def _admitted(self, request: Request) -> Receive:
        """Check the key, read the body, and give what hands that body on."""
        self._check_key(request)
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                messages = [{"type": "http.request", "body": await self._body(request)}]
        except TimeoutError:
            raise Refusal(408, f"The body took over {_SECONDS_FOR_A_BODY} seconds. Send it again.") from None
        # Perspective reads JSON whatever the header says, and `curl -d` says that it is a form.
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"

        async def receive() -> Message:
            return messages.pop() if messages else await request.receive()

        return receive

    def _check_key(self, request: Request) -> None:
        if (key := self._settings.api_key) is None:
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        given = [
            token.strip() if scheme.lower() == "bearer" else "",
            request.headers.get("x-goog-api-key", ""),
            request.query_params.get("key", ""),
        ]
        if not any(hmac.compare_digest(each.encode(), key.encode()) for each in given):
            problem = "The API key is not valid" if any(given) else "This server needs an API key"
            raise Refusal(401, f"{problem}. Send it as 'Authorization: Bearer KEY', or as ?key=KEY.")

    async def _body(self, request: Request) -> bytes:
        limit = self._settings.max_bytes
        too_large = Refusal(413, f"The body is over the limit of {limit:,} bytes. Send less at a time.")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)
