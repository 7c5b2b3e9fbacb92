"""Bahdanau's additive attention, which can also be told where in the source the decoder has got to."""

import torch
from torch import Tensor, nn

STEPS_AHEAD = 5


class Attention(nn.Module):
    def __init__(self, query_size: int, memory_size: int, size: int, uses_location: bool) -> None:
        super().__init__()
        self.query = nn.Linear(query_size, size)
        self.keys = nn.Linear(memory_size, size, bias=False)
        self.location = nn.Linear(STEPS_AHEAD + 1, size, bias=False) if uses_location else None
        self.energy = nn.Linear(size, 1, bias=False)
        if self.location is not None:
            nn.init.normal_(self.location.weight)  # its inputs are sparse, so the usual scale drowns them

    def forward(self, query: Tensor, keys: Tensor, mask: Tensor, pointer: Tensor) -> Tensor:
        """(batch, query), (batch, source, size), (batch, source) twice -> weights (batch, source).

        `pointer` is the soft position of the last token copied.
        """
        summed = keys + self.query(query)[:, None]
        if self.location is not None:
            summed = summed + self.location(_relative_to(pointer))
        return (self.energy(summed.tanh())[..., 0] + (mask - 1) * 1e4).softmax(-1)


def _relative_to(pointer: Tensor) -> Tensor:
    """For each source token: is it 0, 1, 2... steps past the pointer, and is it past it at all."""
    ahead = [pointer]
    for _ in range(STEPS_AHEAD - 1):
        ahead.append(torch.cat([torch.zeros_like(pointer[:, :1]), ahead[-1][:, :-1]], 1))
    return torch.stack([*ahead, pointer.cumsum(1) - pointer], -1)
