"""Writing a file whole, and never over what a person has typed."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tameez.batch.disk import move_whole
from tameez.batch.guards import require_local
from tameez.errors import TameezError


def check_output(path: Path, inputs: Sequence[Path], force: bool) -> None:
    require_local(path)
    if not path.exists():
        return
    if not path.is_file():
        raise TameezError(f"{path} is not an ordinary file. Choose another output.")
    if any(map(path.samefile, inputs)):
        raise TameezError(f"{path} is the input, which is never overwritten. Choose another output.")
    if not force:
        raise TameezError(f"{path} already exists. Add --force to replace it, or choose another output.")


def require_untouched(path: Path, advice: str) -> None:
    """Any cell, comment or colour may be someone's work, so only the very bytes that we wrote can go."""
    if not path.is_file():
        return
    recorded = _checksum_path(path)
    # Excel and LibreOffice keep these beside a file that is open.
    locks = (f"~${path.name}", f".~lock.{path.name}#")
    if any(path.with_name(name).exists() for name in locks):
        raise TameezError(f"{path} is open in a spreadsheet, so not even --force replaces it. {advice}")
    if not recorded.is_file() or recorded.read_bytes() != _checksum(path):
        raise TameezError(f"{path} may hold someone's work, so not even --force replaces it. {advice}")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which gets its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".tameez-") as scratch:
        yield Path(scratch, path.name)
        move_whole(Path(scratch, path.name), path)


@contextmanager
def protected_draft_of(path: Path, advice: str) -> Iterator[Path]:
    """As `draft_of`, for a file that people will type in. It records what `require_untouched` compares."""
    with draft_of(path) as draft:
        yield draft
        checksum = _checksum(draft)
        require_untouched(path, advice)  # Someone may have saved it while the results were read.
    _checksum_path(path).write_bytes(checksum)


def _checksum_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
