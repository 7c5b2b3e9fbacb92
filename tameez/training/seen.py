"""Which posts a model learnt from, so that a figure measured on those posts does not pass unremarked."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from tameez.corpora.datasets import Dataset
from tameez.errors import TameezError
from tameez.runtime.folder import WEIGHTS
from tameez.text.fingerprint import fingerprint

SEEN = "seen.json"  # not among the config's checksums, so that it can be left out of a model that is shared
FORMAT_VERSION = 1


class Seen(msgspec.Struct):
    hashes: set[str]
    is_complete: bool  # false if the model went on from one that has no such record
    weights: str = ""  # their checksum, since another model may be copied over this one
    format_version: int = FORMAT_VERSION


def seen_record(datasets: Iterable[Dataset], start: Path | None) -> Seen:
    """Dev posts count, since they choose the epoch and the thresholds."""
    seen = _read(start) if start else Seen(set(), is_complete=True)
    for data in datasets:
        seen.hashes.update(_hash(text) for split in ("train", "dev") for text in data.split(split)["text"])
    return seen


def write_seen(folder: Path, seen: Seen) -> None:
    """Call it once the model is saved in `folder`."""
    record = msgspec.structs.replace(seen, weights=_weights_checksum(folder))
    (folder / SEEN).write_bytes(msgspec.json.encode(record, order="sorted"))


def count_seen(folder: Path, texts: Iterable[str]) -> int | None:
    """How many of `texts` the model is known to have learnt from. None: no such post, but there may be."""
    seen = _read(folder)
    count = sum(_hash(text) in seen.hashes for text in texts) if seen.hashes else 0
    return count if count or seen.is_complete else None


def _read(folder: Path) -> Seen:
    file = folder / SEEN
    if not file.exists():
        return Seen(set(), is_complete=False)
    try:
        seen = msgspec.json.decode(file.read_bytes(), type=Seen)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TameezError(
            f"{file} is damaged, or from a newer tameez ({error}). Upgrade, or delete it: "
            "the model runs without it."
        ) from error
    if seen.format_version > FORMAT_VERSION:
        raise TameezError(f"{file} was made by a newer tameez. Upgrade tameez.")
    return seen if seen.weights == _weights_checksum(folder) else Seen(set(), is_complete=False)


def _weights_checksum(folder: Path) -> str:
    with (folder / WEIGHTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(text: str) -> str:
    return hashlib.sha256((fingerprint(text) or text).encode(errors="replace")).hexdigest()[:16]
