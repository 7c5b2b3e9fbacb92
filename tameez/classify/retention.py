"""Fine-tuning without forgetting: the starting model teaches what the table does not (Li and Hoiem, 2016).

It does so on the table's posts and on `rehearsal.txt`, sampled from the model-written
`recipes/data/cases.tsv`. A table may hold no threat, and the network would then forget how to find one.
"""

import copy
import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn

from tameez.classify.model import ClassifierNetwork
from tameez.corpora.datasets import Labelled
from tameez.training.batching import padded, sorted_batches

REHEARSAL = Path(__file__).with_name("rehearsal.txt")
_HELD_OUT = 300  # of its posts, to check what was retained
_LEAST_AGREEMENT = 0.8  # F1 of the new model's flags against the starting model's
_FEWEST_FLAGS = 10
_FEWEST_TO_RELEARN = 100  # training posts of each class, for the table alone to define a label
_logger = logging.getLogger(__name__)


def rehearsal_posts() -> tuple[list[str], list[str]]:
    """Those to train on, and those to check on."""
    posts = REHEARSAL.read_text(encoding="utf-8").splitlines()
    return posts[_HELD_OUT:], posts[:_HELD_OUT]


class Teacher(nn.Module):
    """A frozen copy of the starting model. The student has its labels first, in the same order."""

    def __init__(self, start: ClassifierNetwork, data: Labelled) -> None:
        super().__init__()
        self.network = copy.deepcopy(start).requires_grad_(False)
        names = [label.name for label in start.config.labels]
        self.retained = [at for at, name in enumerate(names) if name not in data.labels]
        gold = data.split("train").reindex(columns=names)
        fewest = np.minimum((gold == 0).sum(), (gold == 1).sum())
        self.taught = np.flatnonzero(fewest < _FEWEST_TO_RELEARN).tolist()  # the retained labels among them

    @torch.no_grad()
    def targets(self, readings: list[str], student_ids: list[list[int]], gold: Tensor) -> dict[str, Tensor]:
        """A target for each of the student's outputs. `gold` (posts, labels) is NaN where it is unknown."""
        own_ids = self.network.encode(readings)
        ids, mask = padded(own_ids, gold.device)
        soft = {name: each.float().sigmoid() for name, each in self.network.eval().outputs(ids, mask).items()}
        logits = gold.clone()
        known = gold[:, self.taught]
        logits[:, self.taught] = known.where(~known.isnan(), soft["logits"][:, self.taught])
        targets = soft | {"logits": logits}
        if "tokens" in soft:
            # A new label's spans are the words that are abusive in any way, in the posts that have it.
            added = soft["tokens"].amax(-1, keepdim=True) * gold[:, None, soft["tokens"].shape[-1] :]
            tokens = torch.cat([soft["tokens"], added], -1)
            targets["tokens"] = gold.new_full((len(gold), max(map(len, student_ids)), gold.shape[1]), np.nan)
            for row, (own, students) in enumerate(zip(own_ids, student_ids, strict=True)):
                if own == students:  # added words or glosses split some posts differently
                    targets["tokens"][row, 1 : len(own) - 1] = tokens[row, 1 : len(own) - 1]
        return targets

    def check_retention(self, student: ClassifierNetwork, readings: list[str]) -> None:
        """Report how the flags of each retained label have changed on these posts."""
        if not self.retained:
            return
        old, new = _flags(self.network, readings), _flags(student, readings)
        for at in self.retained:
            before, after, both = old[:, at].sum(), new[:, at].sum(), (old[:, at] & new[:, at]).sum()
            report = (
                f"{student.config.labels[at].name} is not in the data, and was retained. Of {len(readings)} "
                f"sample posts the starting model flags {before}, the new one {after}, and both {both}."
            )
            if max(before, after) >= _FEWEST_FLAGS and 2 * both < _LEAST_AGREEMENT * (before + after):
                warnings.warn(
                    f"{report} It has drifted: lower learning_rate, or raise start_share.", stacklevel=2
                )
            else:
                _logger.info(report)


@torch.no_grad()
def _flags(network: ClassifierNetwork, readings: list[str]) -> np.ndarray:
    config, ids = network.config, network.encode(readings)
    logits = np.empty((len(ids), len(config.labels)))
    for rows in sorted_batches(list(map(len, ids))):
        batch = padded([ids[row] for row in rows], network.embeddings.weight.device)
        logits[rows] = network.eval()(*batch).float().cpu().numpy()
    if network.ngrams:
        logits += config.ngram_share * (np.array(list(map(network.ngrams.logits, readings))) - logits)
    scale, shift, threshold = np.array([[each.scale, each.shift, each.threshold] for each in config.labels]).T
    return expit(logits * scale + shift) >= threshold
