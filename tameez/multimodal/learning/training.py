"""Training a model of memes, in up to three stages of the shared loop."""

import logging
import warnings
from pathlib import Path

import msgspec
import torch
from accelerate import PartialState
from msgspec.structs import replace

from tameez.corpora.memes.dataset import Memes
from tameez.errors import TameezError
from tameez.metrics.classification import macro_f1
from tameez.multimodal.learning.tasks import MatchingTask, MemeTask
from tameez.multimodal.models.building import new_network, starting_point
from tameez.multimodal.models.image_encoder import weights_file
from tameez.multimodal.models.network import MemeNetwork
from tameez.multimodal.models.recipes import FAMILIES, CapsuleRecipe, MemeRecipe, OriolRecipe
from tameez.multimodal.ocr.reader import Ocr
from tameez.multimodal.usable import usable
from tameez.training.folders import STAGES, check_output
from tameez.training.loop import train
from tameez.training.recipes import checked

_logger = logging.getLogger(__name__)


def train_memes(
    folder: Path | str, recipe: MemeRecipe | None = None, *, memes: Memes, ocr: Ocr | None = None
) -> None:
    """Train into `folder`, or go on from the checkpoint there. `MemeJudge(folder)` runs it.

    The recipe's type picks the family, and is ours by default. `ocr` reads the memes that have no text.
    """
    folder, recipe = Path(folder), recipe or CapsuleRecipe()
    if type(recipe) not in FAMILIES.values() or not isinstance(memes, Memes):
        raise TameezError(
            "Give what load_memes returns, and a CapsuleRecipe, OriolRecipe or ConstantinRecipe."
        )
    recipe = checked(recipe)
    memes.check_trainable()
    check_output(folder)
    # A wrong name is refused now, and not after an hour of OCR.
    started_from = starting_point(recipe)
    if recipe.inputs != "text":
        weights_file(recipe.image_encoder, recipe.image_weights)
    memes = usable(memes.without("test"), None if recipe.inputs == "image" else ocr or Ocr())
    task = fitted(folder, recipe, memes)
    if PartialState().is_main_process:
        gold, predicted = memes.gold("dev"), task.probabilities("dev").argmax(1)
        task.network.config.made_from = {
            "recipe": msgspec.to_builtins(recipe),
            "rows": memes.training_rows(),
            "started_from": started_from,
            "dev": {"rows": len(gold), "macro_f1": macro_f1(gold, predicted, len(memes.classes))},
        }
        task.network.save(folder)


def fitted(folder: Path, recipe: MemeRecipe, memes: Memes) -> MemeTask:
    """The last stage's task, whose network has its best epoch's weights. `memes` must be `usable`."""
    memes.check_trainable()
    network = new_network(recipe, memes).to(PartialState().device)
    identity = [recipe, memes.digest(), starting_point(recipe)]
    epochs, unfreeze_at = recipe.schedule.epochs or 1, recipe.unfreeze_at
    if unfreeze_at is not None:
        _check_tops(network)

    def stage(kind: type[MemeTask], encoders_learn: bool) -> MemeTask:
        network.set_trainable(encoders_learn)
        torch.manual_seed(recipe.schedule.seed)
        task = kind(network, memes, recipe, identity)
        task.prepare()
        return task

    def train_first(task: MemeTask, name: str, epochs: int) -> None:
        _logger.info("Stage: %s.", name)
        train(task, replace(recipe.schedule, epochs=epochs, patience=epochs), folder / STAGES / name)

    if isinstance(recipe, OriolRecipe) and recipe.matching_epochs:
        train_first(stage(MatchingTask, True), "matching", recipe.matching_epochs)
    # Made before the frozen stage, which can then start from the base's outputs that this one keeps.
    last = stage(MemeTask, unfreeze_at is not None)
    if unfreeze_at:
        train_first(stage(MemeTask, False), "frozen", unfreeze_at)
        network.set_trainable(True)
        _logger.info("Stage: fine-tuning.")
    train(last, replace(recipe.schedule, epochs=epochs - (unfreeze_at or 0)), folder)
    return last


def _check_tops(network: MemeNetwork) -> None:
    encoders = {"text": network.text, "image": network.image}
    has_top = {name: bool(list(each.top_layers().parameters())) for name, each in encoders.items() if each}
    able = "only a BERT, a RoBERTa, a DistilBERT, a VGG or a ResNet can be fine-tuned"
    if not any(has_top.values()):
        raise TameezError(f"Nothing here can be unfrozen: {able}. Leave out --unfreeze-at.")
    for name in has_top:
        if not has_top[name]:
            warnings.warn(f"The {name} encoder stays frozen: {able}.", stacklevel=2)
