import json

import numpy as np
import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from tameez.errors import TameezError
from tameez.training import loop
from tameez.training.batching import epoch_batches
from tameez.training.folders import CHECKPOINT
from tameez.training.recipes import Schedule

SCHEDULE = Schedule(epochs=3, batch_size=4, learning_rate=0.05, precision="float32")
EPOCH_STEPS = 5


class Regression(loop.Task):
    """It has dropout, so a resumed run matches only if the random numbers do too."""

    def __init__(self, schedule=SCHEDULE, scores=(1, 2, 3), stop_after=None, width=8):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(nn.Linear(3, width), nn.Dropout(0.3), nn.Linear(width, 1))
        self.inputs = torch.randn(20, 3)
        self.schedule, self.scores, self.stop_after = schedule, scores, stop_after
        self.steps, self.epoch_weights = 0, []

    def batches(self, epoch):
        self.epoch = epoch
        return epoch_batches(["one"] * 20, [1] * 20, self.schedule, epoch)

    def forward(self, rows):
        if self.steps == self.stop_after:
            raise KeyboardInterrupt
        self.steps += 1
        error = self.layers(self.inputs[rows])[:, 0] - self.inputs[rows].sum(1)
        return {"total": error.square().mean(), "absolute": error.abs().mean()}

    def dev_figures(self):
        self.epoch_weights.append(self.weights())
        return {"score": self.scores[self.epoch]}

    def identity(self):
        return self.schedule

    def weights(self):
        return nn.utils.parameters_to_vector(self.parameters()).tolist()


def trained(folder, **options):
    task = Regression(**options)
    loop.train(task, task.schedule, folder)
    return task


@pytest.mark.parametrize(("stop_after", "seconds", "steps_left"), [(7, -1, 8), (7, 300, 10), (2, 300, 15)])
def test_a_run_stopped_within_an_epoch_resumes_exactly(
    tmp_path, monkeypatch, logged, stop_after, seconds, steps_left
):
    whole = trained(tmp_path / "whole")
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", seconds)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", stop_after=stop_after)
    resumed = trained(tmp_path / "broken")
    assert resumed.steps == steps_left
    assert resumed.weights() == whole.weights()
    assert logged(tmp_path / "broken") == logged(tmp_path / "whole")


@pytest.mark.parametrize(("scores", "kept"), [((1, 5, 4, 3, 9), 1), ((1, 5, 5, 3, 9), 2)])
def test_it_stops_early_and_keeps_the_best_epoch_even_when_run_again(tmp_path, scores, kept):
    options = {"schedule": Schedule(epochs=9, patience=2, batch_size=4), "scores": scores}
    task = trained(tmp_path, **options)
    assert task.steps == 4 * EPOCH_STEPS
    assert task.weights() == task.epoch_weights[kept]
    again = trained(tmp_path, **options)
    assert (again.steps, again.weights()) == (0, task.weights())


def test_each_loss_and_dev_figure_is_logged(tmp_path, logged):
    trained(tmp_path)
    curves = logged(tmp_path)
    assert list(curves["loss/absolute"]) == list(range(1, 16))
    assert curves["dev/score"] == {5: 1, 10: 2, 15: 3}
    losses = list(curves["loss/total"].values())
    assert np.mean(losses[-5:]) < np.mean(losses[:5]) / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"schedule": Schedule(epochs=3, seed=2)}, "another recipe"), ({"width": 9}, "does not fit")],
)
def test_a_changed_run_is_refused_and_its_checkpoint_kept(tmp_path, options, message):
    trained(tmp_path)
    before = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(TameezError, match=message):
        trained(tmp_path, **options)
    assert (tmp_path / CHECKPOINT).read_bytes() == before


@pytest.mark.parametrize("kept", [0, 20, -20])
def test_a_cut_checkpoint_is_reported(tmp_path, kept):
    trained(tmp_path)
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:kept])
    with pytest.raises(TameezError, match="is damaged"):
        trained(tmp_path)


def test_a_checkpoint_of_a_newer_format_is_refused(tmp_path):
    trained(tmp_path)
    with safe_open(tmp_path / CHECKPOINT, "pt") as file:
        progress = json.loads(file.metadata()["progress"]) | {"format_version": 99}
    (tmp_path / "newer").mkdir()
    save_file(
        load_file(tmp_path / CHECKPOINT), tmp_path / "newer" / CHECKPOINT, {"progress": json.dumps(progress)}
    )
    with pytest.raises(TameezError, match="newer tameez"):
        trained(tmp_path / "newer")


def test_a_run_that_diverges_says_so(tmp_path):
    with pytest.raises(TameezError, match="Lower learning_rate"):
        trained(tmp_path, schedule=Schedule(epochs=3, batch_size=4, learning_rate=1e30))


@pytest.mark.parametrize("configured", ["fp16", "bf16"])
def test_an_accelerate_config_does_not_override_the_schedules_precision(tmp_path, monkeypatch, configured):
    plain = trained(tmp_path / "plain")
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", configured)
    AcceleratorState._reset_state()  # it reads its config once in a process
    assert trained(tmp_path / "configured").weights() == plain.weights()
    assert AcceleratorState().mixed_precision == "no"
