"""Where a run may write, and where it starts from."""

from pathlib import Path

from tameez.errors import TameezError
from tameez.runtime.folder import BUNDLED

LOGS, CHECKPOINT = "logs", "checkpoint.safetensors"
STAGES = "stages"  # the runs that come before the last, where a model trains in stages
UNFINISHED = f"{CHECKPOINT}.partial"


def check_output(folder: Path) -> None:
    """Allow a new or empty folder, or one in which a run was begun."""
    if folder.resolve().is_relative_to(BUNDLED.resolve()):
        raise TameezError(f"{folder} is among the bundled models, which stay as they are. Name a new folder.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise TameezError(f"{folder} is a file, and a model is a folder. Name a new folder.")
    others = sorted(path.name for path in folder.iterdir() if not _may_stay(path))
    if others and CHECKPOINT not in others:
        raise TameezError(f"{folder} holds {others[0]}, and no run to resume. Name a new or empty folder.")


def model_path(model: Path | str, kind: str) -> Path:
    return BUNDLED / kind if model == "bundled" else Path(model)


def _may_stay(path: Path) -> bool:
    """What a run leaves before its first checkpoint, and what file managers leave anywhere."""
    if path.name == LOGS and path.is_dir():
        return all(".tfevents." in log.name for log in path.iterdir())
    return path.name in (UNFINISHED, STAGES, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep")
