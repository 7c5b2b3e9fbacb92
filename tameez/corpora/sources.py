"""Where the public corpora come from, and getting their files."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

import msgspec

from tameez.errors import TameezError, needs_extra

SOURCE_URL = "https://raw.githubusercontent.com/"
TIMEOUT_SECONDS = 60


class PinnedFile(NamedTuple):
    name: str
    origin: str  # owner/repository/commit/path
    sha256: str


class Source(msgspec.Struct, frozen=True):
    about: str
    use: Literal["train", "test"]
    licence: str
    citation: str
    labelled_by: str
    files: tuple[PinnedFile, ...]


@cache
def catalogue() -> dict[str, Source]:
    return msgspec.toml.decode(
        Path(__file__).with_name("catalogue.toml").read_bytes(), type=dict[str, Source]
    )


def source(name: str) -> Source:
    if name not in catalogue():
        raise TameezError(f"There is no corpus called {name!r}. Choose from: {', '.join(catalogue())}.")
    return catalogue()[name]


def local_folder(folder: Path | None) -> Path | None:
    """The user's own copy of the corpora, if they named one."""
    chosen = folder or os.environ.get("TAMEEZ_CORPORA")
    return Path(chosen) if chosen else None


def cache_folder() -> Path:
    with needs_extra("corpora"):
        import pooch

    return Path(os.environ.get("TAMEEZ_CACHE") or pooch.os_cache("tameez")) / "corpora"


def is_present(name: str, folder: Path | None = None) -> bool:
    root = local_folder(folder) or cache_folder()
    return all((root / name / file.name).is_file() for file in source(name).files)


def fetch(name: str, folder: Path | None = None) -> Path:
    """The folder with a corpus's checked files: in the user's copy if there is one, else downloaded."""
    local = local_folder(folder)
    target = (local or cache_folder()) / name
    for file in source(name).files:
        (_check if local else _download)(file, target / file.name)
    return target


def _check(file: PinnedFile, path: Path) -> None:
    remedy = "Put the publisher's file there, or leave out --corpora and TAMEEZ_CORPORA to download it."
    if not path.is_file():
        raise TameezError(f"{path} is missing. {remedy}")
    if hashlib.sha256(path.read_bytes()).hexdigest() != file.sha256:
        raise TameezError(f"{path} does not match its pinned checksum. {remedy}")


def _download(file: PinnedFile, path: Path) -> None:
    import pooch

    url = SOURCE_URL + quote(file.origin)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, f"sha256:{file.sha256}", path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = str(error) if isinstance(error, OSError) else "it does not match its pinned checksum"
        raise TameezError(
            f"Could not download {url}: {cause}. Try again, or name a local copy with --corpora DIR."
        ) from error
