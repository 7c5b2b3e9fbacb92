"""A recurrent layer over padded batches that exports to ONNX, which packed sequences do not."""

import torch
from torch import Tensor, nn

from tameez.runtime.config import Cell
from tameez.training.precision import cpu_has_bfloat16

LAYERS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}


class Recurrent(nn.Module):
    """The backward direction reads each row reversed within its own length, so padding reaches no state."""

    def __init__(self, cell: Cell, input_size: int, hidden_size: int, bidirectional: bool = True) -> None:
        super().__init__()
        self.forwards = LAYERS[cell](input_size, hidden_size, batch_first=True)
        self.backwards = LAYERS[cell](input_size, hidden_size, batch_first=True) if bidirectional else None
        self.output_size = hidden_size * (2 if bidirectional else 1)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, time, input), (batch, time) -> states (batch, time, output), the last (batch, output)."""
        last = (mask.sum(1, keepdim=True).long() - 1).clamp(min=0)
        ahead = _states(self.forwards, inputs)
        states, final = [ahead], [_at(ahead, last)]
        if self.backwards is not None:
            mirror = (last - torch.arange(inputs.shape[1], device=inputs.device)).clamp(min=0)
            behind = _states(self.backwards, _at(inputs, mirror))
            states.append(_at(behind, mirror))
            final.append(_at(behind, last))
        return torch.cat(states, -1) * mask[..., None], torch.cat(final, -1)[:, 0]


def _states(layer: nn.Module, inputs: Tensor) -> Tensor:
    """In float32 on a processor without bfloat16, where torch has no such LSTM."""
    # cuDNN refuses a backward pass in eval mode, even through a frozen layer. This one has no dropout, so
    # its mode changes no result.
    layer.train(torch.is_grad_enabled())
    if torch.is_autocast_enabled("cpu") and not cpu_has_bfloat16():
        with torch.autocast("cpu", enabled=False):
            return layer(inputs.float())[0]
    return layer(inputs)[0]


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1]))
