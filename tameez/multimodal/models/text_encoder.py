"""A BERT-family model, split into a frozen base and top layers that can be fine-tuned."""

from typing import Any

import torch
from torch import Tensor, nn


class TextEncoder(nn.Module):
    """The top is the last `top_layers` layers. With `pooled`, it gives the mean of the tokens' vectors."""

    def __init__(self, model: Any, top_layers: int, *, pooled: bool) -> None:
        super().__init__()
        self.model, self.pooled = model.eval(), pooled
        self.layers = nn.ModuleList()
        self.size: int = model.config.hidden_size
        self._part(top_layers)

    def top_layers(self) -> nn.Module:
        return self.layers

    def base(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, time) twice -> (batch, time, size)."""
        return self.model(input_ids=ids, attention_mask=mask)[0]

    def top(self, states: Tensor, mask: Tensor) -> Tensor:
        """(batch, time, size), (batch, time) -> (batch, time, size), or (batch, size) if pooled."""
        states = self._through_layers(states, mask)
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True) if self.pooled else states

    def _through_layers(self, states: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            output = layer(states, (mask[:, None, None].to(states.dtype) - 1) * 1e9)
            states = output[0] if isinstance(output, tuple) else output
        return states

    @torch.no_grad()
    def _part(self, count: int) -> None:
        ids, mask = torch.tensor([[5, 6, 7, 0]]), torch.tensor([[1, 1, 1, 0]])
        whole, depth = self.base(ids, mask), self.model.config.num_hidden_layers
        stacks = (each for each in self.model.modules() if isinstance(each, nn.ModuleList))
        stack = next((each for each in stacks if len(each) == depth), nn.ModuleList())
        self.layers.extend(stack[-count:])
        del stack[-count:]
        try:
            parted = self._through_layers(self.base(ids, mask), mask)
            torch.testing.assert_close(parted[:, :3], whole[:, :3], atol=1e-5, rtol=1e-5)
        except (AssertionError, TypeError, ValueError, RuntimeError, IndexError):
            # Some models' layers need more than their input and a mask. Such a model stays whole.
            stack.extend(self.layers)
            self.layers = nn.ModuleList()
