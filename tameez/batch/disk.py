"""Writing a file so that a crash leaves all of it or none."""

import os
from pathlib import Path


def move_whole(draft: Path, path: Path) -> None:
    """Give a file its name only once it is on the disk, so that not even a power cut leaves half of it."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
