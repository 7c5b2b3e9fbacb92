"""A post with its result, and the line of bytes that holds either on disk."""

import json
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from tameez.dumps.post import Post
from tameez.dumps.writers.table import kind_of
from tameez.dumps.writers.values import to_text
from tameez.pipeline.result import Result
from tameez.text.edits import Edit
from tameez.text.spans import Span


@dataclass(frozen=True, slots=True)
class Row:
    post: Post
    result: Result


# Columns from Excel and Parquet can hold what JSON cannot. They travel as text and get their type back.
_REVIVERS: dict[str, Callable[[str], Any]] = {
    "datetime": datetime.fromisoformat,
    "instant": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "bytes": b64decode,
}
_STORED = ("text", "source", "id", "fields", "problem", "text_field", "id_field")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=to_text)


def encode_post(post: Post) -> bytes:
    """JSON, so it holds no raw tab or line break."""
    typed = {
        name: kind
        for name, value in post.fields.items()
        if isinstance(value, date | time | bytes) and (kind := kind_of(value)) in _REVIVERS
    }
    values = {name: getattr(post, name) for name in _STORED}
    return _encode([values | ({"texts": post.texts, "column": post.column} if post.texts else {}), typed])


def decode_post(data: bytes) -> Post:
    values, typed = _decode(data)
    for name, kind in typed.items():
        values["fields"][name] = _REVIVERS[kind](values["fields"][name])
    return Post(**values)


def encode_result(result: Result) -> bytes:
    return _encode(result.to_dict())


def decode_result(data: bytes) -> Result:
    values = _decode(data)
    values["edits"] = [Edit(**edit) for edit in values["edits"]]
    values["spans"] = [Span(**span) for span in values.get("spans", ())]  # 0.1.0 stored none
    return Result(**values)


def _encode(value: Any) -> bytes:
    return _ENCODER.encode(value).encode("utf-8", "surrogatepass")


def _decode(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"))
