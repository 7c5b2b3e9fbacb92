import os
import subprocess
import sys

import pytest
import torch

from tameez.training.threads import heed_thread_limit


@pytest.mark.parametrize(
    ("limit", "threads"), [("1", 1), (" 2 ", 2), ("64", 3), ("0", 3), ("many", 3), ("", 3)]
)
def test_threads_are_lowered_to_the_limit_and_never_raised(monkeypatch, limit, threads):
    before = torch.get_num_threads()
    monkeypatch.setenv("OMP_THREAD_LIMIT", limit)
    try:
        torch.set_num_threads(3)
        heed_thread_limit()
        assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize("module", ["normalize.training", "benchmark.judges", "benchmark.heat_map"])
def test_the_limit_holds_where_torch_was_loaded_first(module):
    script = f"import torch; torch.set_num_threads(2); import tameez.{module}; print(torch.get_num_threads())"
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1\n"
