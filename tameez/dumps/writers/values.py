"""The values of a user's columns, as each format can hold them."""

import json
import math
import re
from base64 import b64encode
from datetime import date, time
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


def to_json(value: Any) -> str:
    """Strict JSON on one line. NaN and infinity, which JSON lacks, become null."""
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_finite(value))


def to_text(value: Any) -> str:
    """A value as the text of a cell. Lists and objects become JSON."""
    if isinstance(value, str):
        return whole_characters(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return whole_characters(to_json(value))
    if isinstance(value, date | time):
        return value.isoformat()
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


def whole_characters(text: str) -> str:
    """Put U+FFFD for half an emoji, which a collector's cut can leave and UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=to_text)
