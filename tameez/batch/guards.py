"""Knowing a run's files again, and keeping the output off the input."""

import hashlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from tameez.batch.reading import Progress
from tameez.batch.run import Run
from tameez.batch.summary import spool_folder, summary_path
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

_STDIN = Path("-")
_CHUNK = 4 * 1024 * 1024
# A `Path` has only one slash after the scheme. One letter before a colon is a Windows drive.
_URL = re.compile(r"[A-Za-z][\w+.:-]+:(?:/|$)")


def require_local(output: Path) -> None:
    """Locking, resuming and renaming a finished file into place all need a file system."""
    if scheme := _URL.match(output.as_posix()):
        raise TameezError(
            f"The output is a URL ({scheme[0].rstrip('/')}//…), and tameez writes only to paths. "
            "Give -o a local or mounted path, and upload the results from there."
        )


def check_output_path(run: Run, output: Path) -> None:
    for path in (output, summary_path(output)):
        _check_file(run, path)
    _check_no_input_in(run, spool_folder(output))
    _check_outside_inputs(run, output, output.parent)


def check_output_folder(run: Run, output: Path) -> None:
    _check_file(run, summary_path(output))
    _check_no_input_in(run, output)
    _check_outside_inputs(run, output, output)


def _check_file(run: Run, path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise TameezError(f"{path} is not an ordinary file. Give -o the name of a file to write.")
    if any(path.samefile(file) for file in run.dump.files) or (
        _STDIN in run.named_paths and is_same_file(sys.stdin, path)
    ):
        raise TameezError(f"{path} is the input, which is never overwritten. Choose another output.")
    if is_sheet(path):
        raise TameezError(
            f"{path} is a review sheet, so not even --force replaces it. Choose another output."
        )


def is_sheet(path: Path) -> bool:
    """Whether a file is a review sheet, of this release or an earlier one."""
    if not path.is_file() or path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        return False
    try:
        names = next(iter(Dump(path, text_column="text", warn=lambda message: None))).fields
    except TameezError:
        return False
    return "tameez_script" not in names and ("tameez_priority" in names or "tameez_key" in names)


def _check_no_input_in(run: Run, folder: Path) -> None:
    for file in run.dump.files if folder.exists() else ():
        if any(map(folder.samefile, file.resolve().parents)):
            raise TameezError(f"The input {file} lies in {folder}, where this run works. Move it elsewhere.")


def _check_outside_inputs(run: Run, output: Path, folder: Path) -> None:
    for path in run.named_paths:
        if path.is_dir() and folder.resolve().is_relative_to(path.resolve()):
            raise TameezError(
                f"{output} lies in the input folder {path}, where a later run would read it as posts. "
                "Choose an output outside that folder."
            )


def is_same_file(stream: IO[Any], path: Path) -> bool:
    """Whether the shell has tied a standard stream to this file."""
    try:
        return path.is_file() and os.path.samestat(os.fstat(stream.fileno()), path.stat())
    except (OSError, ValueError):
        return False


def describe_inputs(run: Run) -> list[dict[str, Any]]:
    streams = [{"name": "-", "bytes": None, "sha256": None}] * (_STDIN in run.named_paths)
    return describe_files(run.dump.files, "Checking the input", run.progress) + streams


def describe_files(paths: Sequence[Path], stage: str, progress: Progress) -> list[dict[str, Any]]:
    """Name, size and checksum. A pipe can be read only once, so it has just a name."""
    total = sum(path.stat().st_size for path in paths)
    done = 0
    described: list[dict[str, Any]] = []
    for path in paths:
        if not path.is_file():
            described.append({"name": path.name, "bytes": None, "sha256": None})
            continue
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                digest.update(chunk)
                done += len(chunk)
                progress(stage, 0, done / max(total, done))
            described.append({"name": path.name, "bytes": file.tell(), "sha256": digest.hexdigest()})
    return described
