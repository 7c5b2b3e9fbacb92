"""Work that is kept on disk under a digest of all that went into it."""

import hashlib
import os
import uuid
import warnings
from contextlib import suppress

import msgspec

from tameez.corpora.sources import cache_folder

FORMAT_VERSION = 1  # in the folder's name, so that releases never read each other's entries wrongly


class Cache:
    """One file for each entry, which any number of processes can share. `identity` is JSON values."""

    def __init__(self, kind: str, identity: object) -> None:
        name = f"{kind}-{digest(msgspec.json.encode(identity))[:16]}"
        self.folder = cache_folder().with_name(f"memes-{FORMAT_VERSION}") / name
        self._is_writable = True

    def has(self, key: str) -> bool:
        return os.path.isfile(self.folder / key)  # noqa: PTH113 (Path's raises where it may not look)

    def get(self, key: str) -> bytes | None:
        try:
            return (self.folder / key).read_bytes()
        except OSError:
            return None

    def put(self, key: str, value: bytes) -> None:
        if not self._is_writable:
            return
        draft = self.folder / f"{uuid.uuid4().hex}.partial"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(value)
            draft.replace(self.folder / key)
        except OSError as error:
            self._is_writable = False
            with suppress(OSError):
                draft.unlink()
            warnings.warn(
                f"Cannot write to the cache {self.folder.parent} ({error.strerror}), so this work is not "
                "kept. Set TAMEEZ_CACHE to another folder.",
                stacklevel=2,
            )


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
