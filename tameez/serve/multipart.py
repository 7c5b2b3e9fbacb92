"""Google's batch format: HTTP requests, and then their replies, as the parts of a multipart/mixed body."""

import re
import uuid
from collections.abc import Iterable
from email.message import Message
from email.parser import HeaderParser
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from starlette.responses import Response

from tameez.serve.errors import Refusal

MAX_CALLS = 1000  # Google's limit, to which its clients keep
_BLANK_LINE = re.compile(rb"\A\r?\n|\r?\n\r?\n")


class Call(NamedTuple):
    content_id: str
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


def read_calls(content_type: str, body: bytes) -> list[Call]:
    """The parts are counted before any is parsed, which `email`'s own multipart parser does not allow."""
    outer = Message()
    outer["content-type"] = content_type
    if outer.get_content_type() != "multipart/mixed" or not (boundary := outer.get_boundary()):
        raise Refusal(400, "A batch needs the header 'Content-Type: multipart/mixed; boundary=...'.")
    *parts, end = (b"\n" + body).split(b"\n--" + boundary.encode())
    if len(parts) < 2 or not end.startswith(b"--"):
        raise Refusal(400, "The batch has no calls, or lacks its closing boundary. Send it whole.")
    if len(parts) - 1 > MAX_CALLS:
        raise Refusal(413, f"There are {len(parts) - 1:,} calls. Send at most {MAX_CALLS:,} in a batch.")
    return [_call(number, part) for number, part in enumerate(parts[1:], 1)]


def batch_reply(replies: Iterable[tuple[Call, Response]]) -> Response:
    boundary, lines = f"batch_{uuid.uuid4().hex}", []
    for call, reply in replies:
        lines += [f"--{boundary}", "Content-Type: application/http"]
        lines += [f"Content-ID: <response-{call.content_id}>"] if call.content_id else []
        lines += ["", f"HTTP/1.1 {reply.status_code} {HTTPStatus(reply.status_code).phrase}"]
        lines += [f"{name}: {value}" for name, value in reply.headers.items()]
        lines += ["", bytes(reply.body).decode()]
    body = "\r\n".join([*lines, f"--{boundary}--", ""])
    return Response(body, media_type=f"multipart/mixed; boundary={boundary}")


def _call(number: int, part: bytes) -> Call:
    try:
        part_headers, request = _split_headers(part.partition(b"\n")[2])
        request_line, _, rest = request.partition(b"\n")
        method, target, *_ = request_line.decode("ascii").split()
        url = urlsplit(target)
        headers, body = _split_headers(rest)
    except ValueError:
        raise Refusal(400, f"Part {number} of the batch is not an HTTP request. Correct it.") from None
    content_id = part_headers.get("content-id", "").removeprefix("<").removesuffix(">")
    return Call(content_id, method, unquote(url.path), dict(parse_qsl(url.query)), headers, body)


def _split_headers(message: bytes) -> tuple[dict[str, str], bytes]:
    """Headers, unfolded and with their names in lower case, and what follows them."""
    head, *body = _BLANK_LINE.split(message, maxsplit=1)
    headers = HeaderParser().parsestr(head.decode("latin-1"))
    return {name.lower(): " ".join(value.split()) for name, value in headers.items()}, b"".join(body)
