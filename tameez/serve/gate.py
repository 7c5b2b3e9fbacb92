"""What every request passes first: the key, the limits on its body, the watch on its client, and the log."""

import asyncio
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tameez.serve.discovery import BATCH
from tameez.serve.errors import Refusal
from tameez.serve.keys import check_key, keys_in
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
                    await self._post(Request(scope, receive), noting_status)
                else:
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

    async def _post(self, request: Request, send: Send) -> None:
        """Check the key, read the body, and run the app for as long as the client stays."""
        if request.scope["path"] != f"/{BATCH}":  # whose keys are in its parts
            check_key(self._settings.api_key, keys_in(request.headers, request.query_params))
            # Perspective reads JSON whatever the header says, and `curl -d` says that it is a form.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                messages = [{"type": "http.request", "body": await self._body(request)}]
        except TimeoutError:
            raise Refusal(408, f"The body took over {_SECONDS_FOR_A_BODY} seconds. Send it again.") from None

        # After the body, the only message left is the disconnect.
        disconnect = asyncio.ensure_future(request.receive())

        async def receive() -> Message:
            return messages.pop() if messages else await disconnect

        work = asyncio.ensure_future(self._app(request.scope, receive, send))
        try:
            await asyncio.wait([work, disconnect], return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                work.result()
        finally:
            work.cancel()
            disconnect.cancel()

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
