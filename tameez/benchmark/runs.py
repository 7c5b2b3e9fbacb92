"""A benchmark's folder: one small file for each finished run, so that nothing is done twice."""

import logging
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from tameez.errors import TameezError
from tameez.runtime.folder import CONFIG
from tameez.training.folders import CHECKPOINT
from tameez.training.identity import as_stored, same_settings

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)

Outcome = tuple[dict[str, Any], list[float]]  # figures, and a number for each test post for paired tests


class Run(msgspec.Struct):
    model: str
    seed: int
    settings: Any  # the recipe, and a digest of the data
    figures: dict[str, Any]
    by_post: list[float]
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Job:
    model: str
    seed: int
    settings: object  # JSON values: all that decides the outcome
    do: Callable[[], Outcome]
    key: str | None = None  # names the run's file, in place of `model`


class RunFolder:
    def __init__(self, path: Path, report: Callable[[str], None] = _log.info) -> None:
        self.path, self._report = path, report
        self._running: tuple[str, int] | None = None
        for name in ("runs", "models"):
            (path / name).mkdir(parents=True, exist_ok=True)

    def complete(self, jobs: Sequence[Job]) -> list[Run]:
        """Do what is not done yet. Several processes may share a folder: each takes what no other holds."""
        self.finished(jobs)  # refuse changed settings before hours are spent
        for waits in (False, True):
            for job in jobs:
                try:
                    with self._lock(f"{_name(job.key or job.model, job.seed)}.run").acquire(blocking=waits):
                        self._do(job)
                except Timeout:
                    continue
        return self.finished(jobs)

    def finished(self, jobs: Sequence[Job]) -> list[Run]:
        return [run for job in jobs if (run := self._finished(job))]

    @contextmanager
    def workspace(self, model: str, seed: int) -> Iterator[Path]:
        """A folder to train a model that is too large to keep. It stays only if the run is stopped."""
        folder = self.path / "models" / _name(model, seed)
        yield folder
        shutil.rmtree(folder, ignore_errors=True)

    def model(self, model: str, seed: int, settings: object, train: Callable[[Path], None]) -> Path:
        """The folder of a trained model, training it first unless that is done with these settings."""
        folder = self.path / "models" / _name(model, seed)
        record = folder.with_suffix(".json")
        with self._lock(folder.name):
            if not (folder.exists() and record.exists()):
                record.write_bytes(msgspec.json.encode(settings))
            elif not same_settings(msgspec.json.decode(record.read_bytes()), as_stored(settings)):
                raise TameezError(
                    f"{folder} was trained with other data or settings. Choose a new folder with -o, "
                    "or delete that model to train it again."
                )
            if not (folder / CONFIG).exists():
                if (model, seed) != self._running:
                    self._report(f"First training {model}, seed {seed}, which that row is coupled to")
                train(folder)
                (folder / CHECKPOINT).unlink()  # four times the model's size, and of no more use
        return folder

    def _do(self, job: Job) -> None:
        if self._finished(job):
            return
        self._running = job.model, job.seed
        self._report(f"Running {job.model}, seed {job.seed}")
        run = Run(job.model, job.seed, job.settings, *job.do())
        unfinished = self._file(job).with_suffix(".partial")
        unfinished.write_bytes(msgspec.json.encode(run) + b"\n")
        unfinished.replace(self._file(job))

    def _finished(self, job: Job) -> Run | None:
        file = self._file(job)
        if not file.exists():
            return None
        try:
            run = msgspec.json.decode(file.read_bytes(), type=Run)
        except msgspec.DecodeError as error:
            raise TameezError(
                f"{file} is damaged, or from a newer tameez ({error}). "
                "Upgrade, or delete it to do that run again."
            ) from error
        if run.format_version > FORMAT_VERSION:
            raise TameezError(f"{file} was made by a newer tameez. Upgrade tameez.")
        if not same_settings(run.settings, as_stored(job.settings)):
            raise TameezError(
                f"{self.path} holds runs with other data or settings. Choose a new folder with -o, "
                f"or delete such runs, as {file} is, to do them again."
            )
        return msgspec.structs.replace(run, model=job.model)  # names that differ only in signs share a file

    def _file(self, job: Job) -> Path:
        return self.path / "runs" / f"{_name(job.key or job.model, job.seed)}.json"

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.path / "models" / f"{name}.lock")


def _name(model: str, seed: int) -> str:
    return "-".join([*re.findall(r"[a-z0-9]+", model.lower()), f"seed{seed}"])
