"""Where training computes in bfloat16."""

import torch

from tameez.training.recipes import Schedule


def uses_bfloat16(schedule: Schedule, device: torch.device) -> bool:
    if schedule.precision != "auto":
        return schedule.precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and cpu_has_bfloat16()


def cpu_has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
