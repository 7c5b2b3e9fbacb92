"""How many workers this machine, container or cluster job has room for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# About twice what a worker with the bundled models takes.
_WORKER_BYTES = 500_000_000
# One keeps the GPU busy while the other prepares texts. More would each hold a CUDA context for little gain.
WORKERS_FOR_A_GPU = 2


def default_workers(uses_gpu: bool, root: Path = Path("/")) -> int:
    """One for each usable core, as far as the free memory goes. The first is the running process."""
    import loky  # A small run never asks.
    import psutil

    spare = min([psutil.virtual_memory().available, *(n - _WORKER_BYTES for n in _memory_limits(root))])
    workers = max(1, min(loky.cpu_count(), 1 + spare // _WORKER_BYTES))
    return min(workers, WORKERS_FOR_A_GPU) if uses_gpu else workers


def _memory_limits(root: Path) -> Iterator[int]:
    """Those of each Linux cgroup, version 1 or 2, that holds this process. psutil does not read them."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(encoding="utf-8", errors="replace").splitlines():
            _, controller, name = line.split(":", 2)
            if file := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
                for group in (own := Path(name.lstrip("/")), *own.parents):
                    with suppress(OSError, ValueError):  # With no limit, it holds "max".
                        yield int((root / "sys/fs/cgroup" / controller / group / file).read_bytes())
