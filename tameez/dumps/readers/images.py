"""Which files are images."""

import re
from collections.abc import Callable
from pathlib import Path

from tameez.dumps.readers.files import natural_order, visible_paths

# HEIC cannot be decoded, and is listed so that such a file is reported and not passed over.
_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
_SUFFIXES |= {".heic", ".heif"}
_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftypavi[fs]", re.DOTALL)


def is_image(path: Path) -> bool:
    """By its name or, since downloads often lose that, by its first bytes."""
    if path.suffix.lower() in _SUFFIXES:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return _SIGNATURE.match(file.read(16)) is not None
    except (OSError, ValueError):
        return False


def images_in(folder: Path, warn: Callable[[str], None]) -> list[Path]:
    """The images at any depth, with 2 before 10. Hidden files are passed over."""
    images: list[Path] = []
    others: list[Path] = []
    for path in visible_paths(folder):
        (images if is_image(path) else others).append(path)
    if others:
        warn(f"{folder}: left out {len(others):,} file(s) that are not images, such as {min(others).name!r}.")
    return sorted(images, key=lambda path: natural_order(path.as_posix()))
