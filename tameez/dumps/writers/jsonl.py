"""JSON Lines."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tameez.dumps.writers.values import to_json

# JSON allows these raw, but terminals obey some, `splitlines` breaks at others, and UTF-8 lacks surrogates.
_BEST_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(record: dict[str, Any]) -> bytes:
    line = _BEST_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", to_json(record))
    return f"{line}\n".encode()


def write_jsonl(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with path.open("wb") as file:
        file.writelines(map(json_line, records))
