"""Which rows each step sees. All of it follows from the seed and the epoch, so a run resumes exactly."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tameez.training.recipes import Schedule
from tameez.training.threads import heed_thread_limit

heed_thread_limit()  # here, since whatever runs a network batches for it

_BATCHES_SORTED_TOGETHER = 50


def epoch_batches(
    corpora: Sequence[str], lengths: Sequence[int], schedule: Schedule, epoch: int
) -> list[np.ndarray]:
    """Row numbers in batches of like length. `corpora` and `lengths` have an entry for each row."""
    random = np.random.default_rng([schedule.seed, epoch])
    rows = random.permutation(_epoch_rows(np.asarray(corpora), schedule, epoch))
    length_of = np.asarray(lengths)
    batches = []
    for pool in _chunks(rows, schedule.batch_size * _BATCHES_SORTED_TOGETHER):
        batches += _chunks(pool[np.argsort(length_of[pool], kind="stable")], schedule.batch_size)
    return [batches[at] for at in random.permutation(len(batches))]


def sorted_batches(lengths: Sequence[int], size: int = 64) -> list[np.ndarray]:
    return _chunks(np.argsort(lengths, kind="stable"), size)


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Ids and a mask of ones and zeros, both (batch, longest)."""
    lengths = torch.tensor([len(row) for row in rows])
    longest = int(lengths.max())
    ids = torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows])
    return ids.to(device), (torch.arange(longest) < lengths[:, None]).long().to(device)


def _epoch_rows(corpora: np.ndarray, schedule: Schedule, epoch: int) -> np.ndarray:
    """Each epoch goes on where the last one stopped, so a large corpus gives fresh rows."""
    drawn = []
    for corpus in np.unique(corpora):
        rows = np.random.default_rng(schedule.seed).permutation(np.flatnonzero(corpora == corpus))
        count = schedule.rows_per_epoch.get(corpus, len(rows))
        drawn.append(rows.take(np.arange(epoch * count, (epoch + 1) * count), mode="wrap"))
    return np.concatenate(drawn)


def _chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
