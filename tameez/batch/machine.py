"""How many workers this machine, or this container, has room for."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# About twice what a worker with the bundled models takes.
_WORKER_BYTES = 500_000_000
# One keeps the GPU busy while the other prepares texts. More would each hold a CUDA context for little gain.
WORKERS_FOR_A_GPU = 2


def default_workers(uses_gpu: bool, root: Path = Path("/")) -> int:
    """One for each usable core, as far as the free memory goes. The first is the running process."""
    import psutil  # A small run never asks.

    cores = usable_cores(root)
    spare = min([psutil.virtual_memory().available, *(n - _WORKER_BYTES for n in _memory_limits(root))])
    workers = max(1, min(cores, 1 + spare // _WORKER_BYTES))
    return min(workers, WORKERS_FOR_A_GPU) if uses_gpu else workers


def usable_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *(math.ceil(quota) for quota in _cpu_quotas(root))])


def _cpu_quotas(root: Path) -> Iterator[float]:
    for group in _control_groups(root, "cpu"):
        numbers = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(numbers) == 2:  # With no quota, only the period is a number.
            yield numbers[0] / numbers[1]


def _memory_limits(root: Path) -> Iterator[int]:
    for group in _control_groups(root, "memory"):
        yield from _numbers(group, "memory.max", "memory.limit_in_bytes")


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders of Linux's cgroups, version 1 or 2, that hold this process. Any of them can limit it."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            for part in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / part


def _numbers(folder: Path, *names: str) -> list[int]:
    return [int(word) for name in names for word in _text(folder / name).split() if word.isdigit()]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""
