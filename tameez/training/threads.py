"""Keeping torch's threads within OpenMP's limit."""

import os

import torch


def heed_thread_limit() -> None:
    """Torch ignores OMP_THREAD_LIMIT, shares work among threads that never come, and hangs or errs."""
    limit = os.environ.get("OMP_THREAD_LIMIT", "").strip()
    if limit.isdecimal() and 0 < int(limit) < torch.get_num_threads():
        torch.set_num_threads(int(limit))
