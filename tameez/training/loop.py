"""The one training loop. It runs on CPU, CUDA or MPS, and on several processes under `accelerate launch`."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from tameez.errors import TameezError
from tameez.training import checkpoints
from tameez.training.folders import LOGS
from tameez.training.identity import as_stored
from tameez.training.precision import uses_bfloat16
from tameez.training.recipes import Schedule
from tameez.training.threads import heed_thread_limit

CHECKPOINT_SECONDS = 300
_logger = logging.getLogger(__name__)


class Task(nn.Module, ABC):
    """A model with its data and losses."""

    @abstractmethod
    def batches(self, epoch: int) -> list[np.ndarray]:
        """Row numbers for each step. Every epoch has as many, and the same ones each time it is asked for."""

    @abstractmethod
    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        """Named losses, which are all logged. The one called "total" is minimised."""

    @abstractmethod
    def dev_figures(self) -> dict[str, float]:
        """Named figures, which are all logged. The epoch with the highest "score" is kept."""

    @abstractmethod
    def identity(self) -> object:
        """The recipe and data as JSON values. A checkpoint resumes only if they are unchanged."""

    def parameter_groups(self) -> list[dict]:
        return [{"params": [weight for weight in self.parameters() if weight.requires_grad]}]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def train(task: Task, schedule: Schedule, folder: Path) -> bool:
    """Train, or go on from the checkpoint in `folder`, and leave the best epoch's weights in `task`.

    Returns whether this is the main process, which alone should save the model.
    """
    # The schedule alone sets the precision. An accelerate config's would override it, and float16 is too
    # narrow for the capsules' squared norms.
    accelerator = Accelerator(
        mixed_precision="no", kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)]
    )
    heed_thread_limit()  # the accelerator may have set the threads anew
    is_main, processes = accelerator.is_main_process, accelerator.num_processes
    model = accelerator.prepare(task)
    optimizer = accelerator.prepare(
        torch.optim.AdamW(
            task.parameter_groups(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
        )
    )
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    run = as_stored([task.identity(), processes])
    progress, best = checkpoints.restore(folder, run, task, optimizer)
    epoch_steps = -(-len(task.batches(0)) // processes)
    all_steps = epoch_steps * (schedule.epochs or 1)
    in_bfloat16 = uses_bfloat16(schedule, accelerator.device)
    folder.mkdir(parents=True, exist_ok=True)
    saved_at = time.monotonic()
    if progress.step:
        _logger.info("Going on from the checkpoint at step %d of %d.", progress.step, all_steps)

    with (
        SummaryWriter(str(folder / LOGS), purge_step=progress.step + 1) if is_main else nullcontext() as log,
        tqdm(
            desc=folder.name, total=all_steps, initial=progress.step, disable=None if is_main else True
        ) as progress_bar,
    ):
        while progress.step < all_steps and progress.epochs_since_best < schedule.patience:
            epoch, done = divmod(progress.step, epoch_steps)
            batches = task.batches(epoch)
            model.train()
            for at in range(done, epoch_steps):
                # Seeding each step makes dropout the same after a resume, with no generator state to store.
                torch.manual_seed(hash((schedule.seed, progress.step, accelerator.process_index)) % 2**63)
                for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                    group["lr"] = peak * _rate_share(progress.step, all_steps, schedule.warmup)
                with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=in_bfloat16):
                    losses = model(batches[(at * processes + accelerator.process_index) % len(batches)])
                if not losses["total"].isfinite():
                    raise TameezError(
                        "The loss is no longer a number. Lower learning_rate and use a new folder."
                    )
                accelerator.backward(losses["total"])
                accelerator.clip_grad_norm_(task.parameters(), schedule.gradient_clip)
                optimizer.step()
                optimizer.zero_grad()
                progress.step += 1
                progress_bar.update()
                figures = {f"loss/{name}": loss.item() for name, loss in losses.items()}

                if is_epoch_end := at == epoch_steps - 1:
                    dev = _dev_figures(task, in_bfloat16)
                    figures |= {f"dev/{name}": figure for name, figure in dev.items()}
                    progress.dev_scores.append(dev["score"])
                    _logger.info("Epoch %d of %s: dev score %.3f", epoch + 1, schedule.epochs, dev["score"])
                    # Of equals, the last: a small dev split is ranked perfectly long before training is done.
                    if dev["score"] == max(progress.dev_scores):
                        best = checkpoints.trained_weights(task)
                if log:
                    for name, figure in figures.items():
                        log.add_scalar(name, figure, progress.step)
                    if is_epoch_end or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                        checkpoints.save(folder, progress, task, optimizer, best)
                        saved_at = time.monotonic()

    task.load_state_dict(best, strict=False)
    task.eval()
    return is_main


def _dev_figures(task: Task, in_bfloat16: bool) -> dict[str, float]:
    task.eval()
    with torch.no_grad(), torch.autocast(task.device.type, torch.bfloat16, enabled=in_bfloat16):
        return task.dev_figures()


def _rate_share(step: int, all_steps: int, warmup: float) -> float:
    rising = (step + 1) / max(warmup * all_steps, 1)
    falling = (all_steps - step) / max((1 - warmup) * all_steps, 1)
    return min(rising, falling, 1.0)
