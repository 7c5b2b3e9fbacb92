from types import SimpleNamespace

import loky
import psutil
import pytest

from tameez.batch.machine import default_workers

V1 = "4:memory:/box\n2:cpu,cpuacct:/box\n1:cpuset:/\n"
V2 = "0::/pod/box\n"


@pytest.mark.parametrize(
    ("groups", "files", "free_gb", "gpu", "workers"),
    [
        (None, {}, 64, False, 12),
        (None, {}, 64, True, 2),
        (None, {}, 1, False, 3),
        (None, {}, 0, False, 1),
        (V2, {"pod/box/memory.max": "max"}, 64, False, 12),
        (V2, {"pod/box/memory.max": "max", "pod/memory.max": "1500000000\n"}, 64, False, 3),
        (V2, {"memory.max": "2000000000"}, 64, False, 4),
        (V2, {"memory.max": "100000000"}, 64, False, 1),
        (V1, {"memory/box/memory.limit_in_bytes": "1000000000"}, 64, False, 2),
    ],
)
def test_the_default_fits_cores_and_memory(monkeypatch, tmp_path, groups, files, free_gb, gpu, workers):
    monkeypatch.setattr(loky, "cpu_count", lambda: 12)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free_gb * 10**9))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups} if groups else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert default_workers(gpu, tmp_path) == workers
