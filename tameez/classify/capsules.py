"""The capsule head: n-gram convolutions, a Bi-LSTM, primary capsules, and routing to one capsule a label."""

import torch
from torch import Tensor, nn

from tameez.classify.heads import DROPOUT, NGrams
from tameez.runtime.config import ROUTING_ROUNDS
from tameez.training.recurrent import Recurrent

CAPSULES_PER_TOKEN = 4
CAPSULE_SIZE = 16


class CapsuleHead(nn.Module):
    def __init__(self, input_size: int, size: int, labels: int, rounds: int = ROUTING_ROUNDS) -> None:
        super().__init__()
        self.rounds = rounds
        self.ngrams = NGrams(input_size, size)
        self.dropout = nn.Dropout(DROPOUT)
        self.lstm = Recurrent("lstm", self.ngrams.output_size, size)
        self.primary = nn.Conv1d(self.lstm.output_size, CAPSULES_PER_TOKEN * CAPSULE_SIZE, 3, padding=1)
        # One capsule more than there are labels: harmless words need somewhere to go.
        self.outputs = labels + 1
        self.transforms = nn.Parameter(
            torch.randn(CAPSULES_PER_TOKEN, CAPSULE_SIZE, self.outputs * CAPSULE_SIZE) / 8
        )
        self.sharpness = nn.Parameter(torch.ones(labels))
        self.bias = nn.Parameter(torch.zeros(labels))

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """(batch, time, input), (batch, time) -> logits (batch, labels)."""
        return self.logits(self.votes(tokens, mask))

    def votes(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Each primary capsule's vote for each output: (batch, outputs, inputs, size)."""
        states, _ = self.lstm(self.dropout(self.ngrams(tokens, mask)), mask)
        primary = self.primary(states.transpose(1, 2)).transpose(1, 2) * mask[..., None]
        with torch.autocast(tokens.device.type, enabled=False):
            batch = primary.shape[0]
            capsules = squash(primary.float().reshape(batch, -1, CAPSULES_PER_TOKEN, CAPSULE_SIZE))
            votes = capsules.transpose(1, 2) @ self.transforms
            return votes.reshape(batch, -1, self.outputs, CAPSULE_SIZE).transpose(1, 2)

    def logits(self, votes: Tensor) -> Tensor:
        with torch.autocast(votes.device.type, enabled=False):
            totals = route(votes, self.rounds)
            # A squashed capsule's length is its probability, and the logit of that is log |total|².
            return self.sharpness * torch.log(totals[:, 1:].square().sum(-1) + 1e-3) + self.bias


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction, and bring its length between 0 and 1."""
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * (torch.sqrt(squared + 1e-9) / (1 + squared))


def route(votes: Tensor, rounds: int) -> Tensor:
    """Routing by agreement: (batch, outputs, inputs, size) -> unsquashed outputs (batch, outputs, size).

    Padding casts zero votes, so it adds nothing wherever it is routed.
    """
    agreement = torch.zeros_like(votes[..., :1])
    for remaining in reversed(range(rounds)):
        totals = (agreement.softmax(dim=1) * votes).sum(2)
        if remaining:
            agreement = agreement + (votes * squash(totals)[:, :, None]).sum(-1, keepdim=True)
    return totals
