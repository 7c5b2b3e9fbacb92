"""The key that ties a row of a review sheet to its post, the post's duplicates, and its run."""

import hashlib
import re
from typing import NamedTuple

from tameez.pipeline.result import Result
from tameez.text.fingerprint import fingerprint

FORMAT_VERSION = 1
_KEY = re.compile(r"r(\d{1,3})-(.*)")
_DIGESTS = re.compile(r"([0-9a-f]{16})-([0-9a-f]{8})")


class RowKey(NamedTuple):
    """`post` is shared by duplicates. `result` differs between runs, and is None on a sheet without keys."""

    post: str
    result: str | None

    def __str__(self) -> str:
        return f"r{FORMAT_VERSION}-{self.post}-{self.result}"


def parse_key(cell: str) -> RowKey | None:
    key = _KEY.fullmatch(cell.lower())
    if key and int(key[1]) > FORMAT_VERSION:
        raise ValueError("the sheet is from a newer tameez. Upgrade tameez to read it.")
    digests = key and _DIGESTS.fullmatch(key[2])
    return RowKey(*digests.groups()) if digests else None


def post_digest(text: str) -> str:
    # A post of only handles, links and punctuation has no fingerprint, and no duplicate but an exact one.
    return _digest(fingerprint(text) or text.strip(), 8)


def result_digest(result: Result) -> str:
    scores = sorted(f"{label} {score:.3f}" for label, score in (result.scores or {}).items())
    return _digest("\n".join([str(result.source), result.status, *result.flags, *scores, _words(result)]), 4)


def _words(result: Result) -> str:
    """As every format of results gives them back."""
    return re.sub("[\x00\r\u2400\ufffd\ud800-\udfff]", "", f"{result.text}\n{result.output}")


def _digest(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=size).hexdigest()
