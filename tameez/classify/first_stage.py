"""The first stage: a small network that estimates the full classifier's logits."""

import torch
from torch import Tensor, nn

from tameez.classify.heads import NGrams


class FirstStageNetwork(nn.Module):
    def __init__(self, tokens: int, size: int, labels: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(tokens, size)
        self.ngrams = NGrams(size, size)
        self.output = nn.Sequential(
            nn.Linear(2 * self.ngrams.output_size + labels + 1, size), nn.ReLU(), nn.Linear(size, labels + 1)
        )

    def forward(self, ids: Tensor, mask: Tensor, ngram_logits: Tensor) -> Tensor:
        """(batch, time) twice, (batch, labels) -> a logit for each label, then one for "any flag"."""
        mask = mask.float()
        features, length = self.ngrams(self.embeddings(ids), mask), mask.sum(1, keepdim=True)
        return self.output(
            torch.cat([features.amax(1), features.sum(1) / length, ngram_logits, length.log()], 1)
        )
