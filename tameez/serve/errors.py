"""Refusals. All take the shape of Google's errors, which Perspective's clients expect."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from tameez.dumps.writers.jsonl import json_line

_STATUSES = {
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    405: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}
# Google's client cannot parse a challenge that has no realm.
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="tameez"'}, 503: {"Retry-After": "1"}}


class Error(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]] = []


class ErrorReply(BaseModel):
    error: Error


class Refusal(Exception):
    """A request that is not answered. The message names the cause and the next step, and quotes no post."""

    def __init__(self, code: int, message: str, *details: dict[str, Any]) -> None:
        super().__init__(message)
        status = _STATUSES.get(code, "INVALID_ARGUMENT")
        self.error = Error(code=code, message=message, status=status, details=list(details))

    def reply(self) -> Response:
        body = {"error": self.error.model_dump(exclude_defaults=True)}
        response = json_reply(body, self.error.code)
        response.headers.update(_HEADERS.get(self.error.code, {}))
        return response


def bad_body(problem: str) -> Refusal:
    return Refusal(400, f"{problem}. /openapi.json describes the request.")


def bad_field(location: Sequence[str | int], problem: str) -> Refusal:
    return bad_body(f"{'.'.join(map(str, location))[:100] or 'The body'}: {problem}")


def json_reply(body: dict[str, Any], code: int = 200) -> Response:
    return Response(json_line(body), code, media_type="application/json")


def explain_errors(app: FastAPI) -> None:
    """In place of FastAPI's own replies, which have another shape and quote the request."""

    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        return refusal.reply()

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            return bad_body(f"The body is not JSON (at character {fault['loc'][-1]})").reply()
        return bad_field(fault["loc"][1:], fault["msg"]).reply()

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        code = error.status_code
        problem = "The body is not JSON in UTF-8" if code == 400 else HTTPStatus(code).phrase
        response = Refusal(code, f"{problem}. /openapi.json describes this service.").reply()
        response.headers.update(error.headers or {})
        return response
