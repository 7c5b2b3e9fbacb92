"""The baselines' heads: token vectors (batch, time, input) and a mask -> logits (batch, labels)."""

import torch
from torch import Tensor, nn

from tameez.runtime.config import Cell
from tameez.training.recurrent import Recurrent

DROPOUT = 0.1
NGRAM_WIDTHS = (1, 2, 3)


class NGrams(nn.Module):
    """Features of the word, the pair and the triple that start at each token."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv1d(input_size, size, width, padding=width - 1) for width in NGRAM_WIDTHS
        )
        self.output_size = size * len(NGRAM_WIDTHS)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        channels = (tokens * mask[..., None]).transpose(1, 2)
        features = [
            layer(channels)[..., width - 1 :] for width, layer in zip(NGRAM_WIDTHS, self.filters, strict=True)
        ]
        return torch.cat(features, 1).relu().transpose(1, 2) * mask[..., None]


class PooledHead(nn.Module):
    """Plain BERT: a linear layer on [CLS]. It alone is given that token."""

    def __init__(self, input_size: int, labels: int) -> None:
        super().__init__()
        self.output = _output_layer(input_size, labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.output(tokens[:, 0])


class ConvolutionHead(nn.Module):
    def __init__(self, input_size: int, size: int, labels: int) -> None:
        super().__init__()
        self.ngrams = NGrams(input_size, size)
        self.output = _output_layer(self.ngrams.output_size, labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.ngrams(tokens, mask).amax(1))


class RecurrentHead(nn.Module):
    def __init__(self, cell: Cell, input_size: int, size: int, labels: int) -> None:
        super().__init__()
        self.recurrent = Recurrent(cell, input_size, size)
        self.output = _output_layer(self.recurrent.output_size, labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.recurrent(tokens, mask)[1])


def _output_layer(input_size: int, labels: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(input_size, labels))
