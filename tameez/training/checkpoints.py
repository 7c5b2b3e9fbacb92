"""A run's whole state in one safetensors file, replaced in one step. Nothing is pickled."""

from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from tameez.errors import TameezError
from tameez.training.folders import CHECKPOINT, UNFINISHED
from tameez.training.identity import same_settings

FORMAT_VERSION = 1


class Progress(msgspec.Struct):
    run: Any  # the recipe, and digests of the data
    format_version: int = FORMAT_VERSION
    step: int = 0
    dev_scores: list[float] = []  # one for each finished epoch

    @property
    def epochs_since_best(self) -> int:
        return (
            len(self.dev_scores) - 1 - self.dev_scores.index(max(self.dev_scores)) if self.dev_scores else 0
        )


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    return {
        name: weight.detach().cpu().clone()
        for name, weight in model.named_parameters()
        if weight.requires_grad
    }


def save(
    folder: Path,
    progress: Progress,
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    best: dict[str, Tensor],
) -> None:
    tensors = {f"model/{name}": weight for name, weight in trained_weights(model).items()}
    tensors |= {f"best/{name}": weight for name, weight in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value.cpu() for name, value in state.items()}
    unfinished = folder / UNFINISHED
    save_file(tensors, unfinished, {"progress": msgspec.json.encode(progress).decode()})
    unfinished.replace(folder / CHECKPOINT)


def restore(
    folder: Path, run: Any, model: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[Progress, dict[str, Tensor]]:
    """Load the folder's checkpoint, if it has one. Gives the progress and the best weights so far."""
    path = folder / CHECKPOINT
    if not path.exists():
        return Progress(run), {}
    groups: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}, "optimizer": {}}
    try:
        with safe_open(path, "pt") as file:
            progress = msgspec.json.decode(file.metadata()["progress"], type=Progress)
            _check(path, progress, run)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/", 1)
                groups[group][name] = file.get_tensor(key).clone()
    except (SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError) as error:
        raise TameezError(
            f"{path} is damaged, or from a newer tameez ({error}). "
            "Upgrade, or delete the folder to start again."
        ) from error
    shapes = {name: weight.shape for name, weight in model.named_parameters() if weight.requires_grad}
    if shapes != {name: weight.shape for name, weight in groups["model"].items()}:
        raise TameezError(
            f"{path} does not fit this model: its encoder may have changed. Choose a new folder."
        )
    model.load_state_dict(groups["model"], strict=False)
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in groups["optimizer"].items():
        index, name = key.split("/")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return progress, groups["best"]


def stored_run(folder: Path) -> Any:
    """The identity of the run whose checkpoint is in `folder`, or None. `restore` reports any damage."""
    try:
        with safe_open(folder / CHECKPOINT, "pt") as file:
            return msgspec.json.decode(file.metadata()["progress"], type=Progress).run
    except (OSError, SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError):
        return None


def _check(path: Path, progress: Progress, run: Any) -> None:
    if progress.format_version > FORMAT_VERSION:
        raise TameezError(f"{path} was made by a newer tameez. Upgrade tameez to resume it.")
    if not same_settings(progress.run, run):
        raise TameezError(
            f"{path.parent} holds a run with another recipe, other data or another number of processes. "
            "Choose a new folder, or delete this one to start again."
        )
