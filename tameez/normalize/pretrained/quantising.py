"""4-bit weights: a searched scale for each block, then GPTQ's rounding (Frantar et al., 2023)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tameez.normalize.pretrained.model import Example, Pretrained
from tameez.training.batching import sorted_batches

_LOWEST, _HIGHEST = -8, 7
# Where a block's largest weight may fall on the grid. Past its end, it is clipped to spare the rest.
_PEAKS = (-9.5, -9.0, -8.5, -8.0, -7.5, -7.0, 7.0, 7.5)
_DAMPING = 0.03
_COLUMNS_AT_A_TIME, _ROWS_AT_A_TIME = 64, 128


class Quantised(NamedTuple):
    """In the layout of ONNX Runtime's MatMulNBits."""

    codes: np.ndarray  # (rows, blocks, block / 2): two to a byte, the first in the low bits, offset by 8
    scales: np.ndarray  # (rows * blocks), in float16


@torch.no_grad()
def quantised(weight: Tensor, block: int, moments: Tensor | None = None) -> Quantised:
    """`moments` is XᵀX of a layer's inputs. With it, the output is kept close, and not each weight."""
    rows, columns = weight.shape
    importance = torch.ones(columns)
    if moments is not None:
        moments = moments + (_DAMPING * moments.diag().mean() + 1e-8) * torch.eye(columns)
        importance = moments.diag()
    parts = weight.reshape(rows, -1, block).split(_ROWS_AT_A_TIME)  # which then fit the cache
    scales = torch.cat([_best_scales(part, importance.reshape(-1, block)) for part in parts])
    steps = scales.repeat_interleave(block, dim=1)
    codes = _rounded(weight / steps) if moments is None else _compensated(weight, steps, moments)
    nibbles = (codes - _LOWEST).to(torch.uint8).reshape(rows, -1, block).numpy()
    packed = np.ascontiguousarray(nibbles[..., ::2] | nibbles[..., 1::2] << 4)
    return Quantised(packed, scales.half().flatten().numpy())


@torch.no_grad()
def input_moments(model: Pretrained, examples: Sequence[Example]) -> dict[nn.Module, Tensor]:
    """XᵀX for each linear layer, over the examples. Layers that read the same tensor share the work."""
    moments: dict[nn.Module, Tensor] = {}
    seen: list[tuple[Tensor, nn.Module]] = []

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if first := next((reader for tensor, reader in seen if tensor is inputs[0]), None):
            moments[layer] = moments[first]
            return
        seen.append((inputs[0], layer))
        rows = inputs[0].flatten(0, -2)
        if layer not in moments:
            moments[layer] = torch.zeros(rows.shape[1], rows.shape[1])
        moments[layer].addmm_(rows.T, rows)

    layers = [each for each in model.modules() if isinstance(each, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    for rows in sorted_batches([len(each.source) + len(each.target) for each in examples], 16):
        model([examples[row] for row in rows])
        seen.clear()
    for hook in hooks:
        hook.remove()
    return moments


def _rounded(values: Tensor) -> Tensor:
    return values.round().clamp_(_LOWEST, _HIGHEST)


def _best_scales(blocks: Tensor, importance: Tensor) -> Tensor:
    """(rows, blocks, block) -> (rows, blocks). A scale may be negative, as the grid is longer below 0."""
    peaks = blocks.gather(2, blocks.abs().argmax(2, keepdim=True))
    # Five significant bits are as good as float16's eleven here, and compress better.
    mantissas, exponents = torch.frexp(torch.stack([peaks / place for place in _PEAKS]))
    choices = torch.ldexp((mantissas * 32).round() / 32, exponents).half().float()
    choices[choices == 0] = 2**-24
    errors = [((_rounded(blocks / each) * each - blocks).square_() * importance).sum(2) for each in choices]
    return choices[..., 0].gather(0, torch.stack(errors).min(0, keepdim=True).indices)[0]


def _compensated(weight: Tensor, steps: Tensor, moments: Tensor) -> Tensor:
    """Round a column at a time, the most active first, and let those that are left make up for its error."""
    order = moments.diag().argsort(descending=True, stable=True)
    # The upper Cholesky factor of the inverse, from one factorisation in reverse order.
    reverse = order.flip(0)
    lower = torch.linalg.cholesky(moments[reverse][:, reverse])
    factor = torch.linalg.solve_triangular(lower, torch.eye(len(order)), upper=False).flip(0, 1)
    factor = (factor / factor.diag()[:, None]).contiguous()
    left, steps = weight.T[order].contiguous(), steps.T[order].contiguous()
    codes = torch.empty_like(left)
    for start in range(0, len(order), _COLUMNS_AT_A_TIME):
        end = min(start + _COLUMNS_AT_A_TIME, len(order))
        for at in range(start, end):
            # Each finished row of `left` holds that column's error.
            column = left[at].addmv_(left[start:at].T, factor[start:at, at], alpha=-1)
            codes[at] = code = _rounded(column / steps[at])
            column.addcmul_(code, steps[at], value=-1)
        left[end:].addmm_(factor[start:end, end:].T, left[start:end], alpha=-1)
    return codes[order.argsort()].T
