"""Values kept on disk between two passes over a stream."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

Value = TypeVar("Value")

_BATCH_SIZE = 100


class TemporaryList(Generic[Value]):
    """Append, and then iterate any number of times. The file has no name, and goes with the process."""

    def __init__(self, output: Path) -> None:
        # On the output's disk, since the system's temporary folder may be held in memory.
        self._file = TemporaryFile(dir=next(filter(Path.is_dir, output.resolve().parents)))  # noqa: SIM115
        self._batch: list[Value] = []
        self._batches = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._batches * _BATCH_SIZE + len(self._batch)

    def append(self, value: Value) -> None:
        self._batch.append(value)
        if len(self._batch) == _BATCH_SIZE:
            pickle.dump(self._batch, self._file)
            self._batch, self._batches = [], self._batches + 1

    def __iter__(self) -> Iterator[Value]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)
        yield from self._batch
