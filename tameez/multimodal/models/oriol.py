"""Oriol's model: both encoders' vectors, side by side, into a small MLP that regresses the label."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from tameez.multimodal.models.network import Batch, Fusion


class OriolFusion(Fusion):
    def __init__(self, input_size: int, size: int, dropout: tuple[float, float], classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(dropout[0])),
            *(nn.Linear(size, size), nn.ReLU(), nn.Dropout(dropout[1])),
        )
        self.output = nn.Linear(size, classes - 1)  # the thesis has two classes, and so one output

    def hidden(self, batch: Batch) -> Tensor:
        """(batch, size), from which image-text matching is learnt too."""
        keywords = batch.keywords if batch.keywords.shape[1] else None
        parts = [part for part in (batch.text, batch.image, keywords) if part is not None]
        return self.layers(torch.cat(parts, -1))

    def forward(self, batch: Batch) -> Tensor:
        return self.output(self.hidden(batch))

    def probabilities(self, outputs: Tensor) -> Tensor:
        shares = torch.cat([1 - outputs.sum(-1, keepdim=True), outputs], -1).clamp(min=0)
        return shares / shares.sum(-1, keepdim=True)

    def losses(self, outputs: Tensor, classes: Tensor) -> Tensor:
        return (outputs - one_hot(classes, outputs.shape[1] + 1)[:, 1:]).square().sum(-1)
