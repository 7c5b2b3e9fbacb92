"""The models of release 0.1.0, read from this repository's history. Their settings are at that commit."""

import io
import subprocess
import tarfile
from pathlib import Path

from tameez.errors import TameezError
from tameez.runtime.folder import CONFIG

COMMIT = "96feecf667a4de1b8a533e5ac99b0240b28d929c"


def released_model(name: str, runs: Path) -> Path:
    folder = runs / f"{name}-0.1.0"
    if not (folder / CONFIG).exists():
        command = ["git", "archive", f"{COMMIT}:tameez/bundled/{name}"]
        archive = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True)
        if archive.returncode:
            raise TameezError(f"Commit {COMMIT} is not in this clone. Run `git fetch --unshallow`.")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(unfinished := runs / f"{name}.part", filter="data")
        unfinished.replace(folder)
    return folder
