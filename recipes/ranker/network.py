"""Training the wide and deep network that tameez/runtime/ranker.py runs."""

from itertools import accumulate

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits, dropout, softplus

from tameez.runtime.ranker import BUCKETS, CIVIL, MARKS

HIDDEN = 48
STEPS = 250
LEARNING_RATE = 0.02
DROPOUT = 0.25
DENSE_PENALTY = 4e-4  # L2
NGRAM_PENALTY = 3e-4


def train(examples: pd.DataFrame, names: list[str]) -> dict[str, np.ndarray]:
    """The weights by name, from one full batch."""
    torch.manual_seed(0)
    dense = torch.tensor([[each.dense[name] for name in names] for each in examples["features"]]).float()
    mean, deviation = dense.mean(0), dense.std(0) + 1e-3
    dense = (dense - mean) / deviation
    buckets = torch.tensor([bucket for each in examples["features"] for bucket in each.buckets])
    offsets = torch.tensor([0, *accumulate(len(each.buckets) for each in examples["features"])][:-1])
    rows = torch.bucketize(torch.arange(len(buckets)), offsets, right=True) - 1
    bags = torch.sparse_coo_tensor(
        torch.stack([rows, buckets]), torch.ones(len(rows)), (len(dense), BUCKETS), check_invariants=True
    ).coalesce()
    residue = torch.tensor(examples["residue"].tolist()).float()
    marks = torch.tensor(examples[list(MARKS)].to_numpy()).float()

    hidden, output = nn.Linear(len(names), HIDDEN), nn.Linear(HIDDEN, len(MARKS))
    ngrams = nn.Parameter(torch.zeros(BUCKETS, len(MARKS)))
    # Never negative, so that a score without the residue is an upper bound.
    residue_weights = nn.Parameter(torch.zeros(residue.shape[1]))
    optimiser = torch.optim.Adam(
        [*hidden.parameters(), *output.parameters(), ngrams, residue_weights], LEARNING_RATE
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        logits = output(dropout(hidden(dense).relu(), DROPOUT)) + bags @ ngrams
        logits[:, CIVIL] -= residue @ softplus(residue_weights)
        # The marks are correlated, so their product is fitted to "all three" as well.
        loss = binary_cross_entropy_with_logits(logits, marks) * len(MARKS) / 2
        loss += binary_cross_entropy(logits.sigmoid().prod(1), marks.prod(1))
        loss += DENSE_PENALTY * (hidden.weight.square().sum() + output.weight.square().sum())
        loss += NGRAM_PENALTY * ngrams.square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    weights = {
        "hidden.weight": hidden.weight / deviation,
        "hidden.bias": hidden.bias - hidden.weight @ (mean / deviation),
        "output.weight": output.weight,
        "output.bias": output.bias,
        "ngrams": ngrams.half(),
        "residue": softplus(residue_weights),
    }
    return {name: each.detach().numpy() for name, each in weights.items()}
