"""Our model: BERT-Capsule, with the image's features as more capsules before routing."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from tameez.classify.capsules import CAPSULE_SIZE, CapsuleHead, squash
from tameez.multimodal.models.network import Batch, Fusion


class ImageCapsules(nn.Module):
    def __init__(self, input_size: int, capsules: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.primary = nn.Sequential(
            nn.LayerNorm(input_size), nn.Dropout(dropout), nn.Linear(input_size, capsules * CAPSULE_SIZE)
        )
        # Small at first, so that a trained text classifier is not shouted down.
        self.transforms = nn.Parameter(torch.randn(capsules, CAPSULE_SIZE, outputs * CAPSULE_SIZE) / 16)

    def forward(self, features: Tensor) -> Tensor:
        """(batch, input) -> votes (batch, outputs, capsules, size)."""
        primary, count = self.primary(features), len(self.transforms)
        with torch.autocast(features.device.type, enabled=False):
            votes = squash(primary.float().reshape(-1, count, 1, CAPSULE_SIZE)) @ self.transforms
            return votes.reshape(features.shape[0], count, -1, CAPSULE_SIZE).transpose(1, 2)


class CapsuleFusion(Fusion):
    """`words` does the routing even where the model reads no words."""

    def __init__(self, words: CapsuleHead, picture: ImageCapsules | None) -> None:
        super().__init__()
        self.words, self.picture = words, picture

    def forward(self, batch: Batch) -> Tensor:
        """Logits (batch, classes). The harmless class has the spare capsule, and a logit of 0."""
        votes = []
        if batch.text is not None:  # without [CLS] and [SEP], as in the text classifier
            votes.append(self.words.votes(batch.text[:, 1:-1], batch.mask[:, 2:].to(batch.text.dtype)))
        if self.picture:
            votes.append(self.picture(batch.image))
        return pad(self.words.logits(torch.cat(votes, 2)), (1, 0))

    def probabilities(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(-1)

    def losses(self, outputs: Tensor, classes: Tensor) -> Tensor:
        return cross_entropy(outputs, classes, reduction="none")
