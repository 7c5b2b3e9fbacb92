"""A classifier's losses, over targets in which NaN means that nobody gave the label."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tameez.classify.recipe import Loss

_WEIGHTS = {"logits": 1.0, "tokens": 0.12, "attributes": 0.3}  # a post has many tokens


def output_losses(outputs: dict[str, Tensor], targets: dict[str, Tensor], loss: Loss) -> dict[str, Tensor]:
    """`loss` is for the post's labels. Tokens and attributes always get cross-entropy."""
    losses = {
        name: masked_loss(logits.float(), targets[name], loss if name == "logits" else "cross-entropy")
        for name, logits in outputs.items()
    }
    total = torch.stack([_WEIGHTS[name] * each for name, each in losses.items()]).sum()
    return (losses if len(losses) > 1 else {}) | {"total": total}


def masked_loss(logits: Tensor, targets: Tensor, loss: Loss = "cross-entropy") -> Tensor:
    """The mean over posts of each post's losses, summed over its targets."""
    known = targets.nan_to_num()
    if loss == "margin":  # Sabour et al., 2017, where a capsule's length is the probability
        length = logits.sigmoid()
        losses = known * (0.9 - length).relu().square() + 0.5 * (1 - known) * (length - 0.1).relu().square()
    else:
        losses = binary_cross_entropy_with_logits(logits, known, reduction="none")
    return (losses * ~targets.isnan()).sum() / len(targets)
