"""Fine-tuning a pretrained BART or T5 on pairs, from its name to a model folder."""

import warnings
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from tameez.corpora.datasets import Pairs
from tameez.metrics.overlap import sentence_chrf
from tameez.normalize.pretrained.export import export
from tameez.normalize.pretrained.model import FLOAT_COPY, Pretrained
from tameez.normalize.pretrained.task import FineTuningTask
from tameez.normalize.recipe import NormalizerRecipe
from tameez.pipeline.posts import Detector
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.folder import write_config
from tameez.runtime.seq2seq import Seq2Seq
from tameez.training.loop import train
from tameez.training.seen import seen_record, write_seen

_EPOCHS, _FEWEST_STEPS = 3, 20
_BART_RATE, _T5_RATE = 1e-4, 3e-4
_CALIBRATION_PAIRS = 512


def fine_tune(folder: Path, recipe: NormalizerRecipe, pairs: Pairs, classifier: Path) -> None:
    """`classifier` judges the dev outputs at the end, and finds the words for `marks_abuse`."""
    judge = Detector(Classifier(classifier), Terms())
    model = Pretrained(recipe.pretrained)
    schedule = recipe.schedule.fitted(list(pairs.split("train")["corpus"]), _EPOCHS, _FEWEST_STEPS)
    rate = _BART_RATE if model.is_bart else _T5_RATE
    if schedule.learning_rate == NormalizerRecipe().schedule.learning_rate:  # the Bi-GRU's, so not set
        schedule = msgspec.structs.replace(schedule, learning_rate=rate)
    elif schedule.learning_rate > 5 * rate:
        warnings.warn(
            f"A learning_rate of {schedule.learning_rate} may undo the pretraining. {rate} is usual.",
            stacklevel=3,
        )
    recipe = msgspec.structs.replace(recipe, schedule=schedule)
    task = FineTuningTask(model, recipe, pairs, judge)
    if not train(task, schedule, folder):
        return
    model.save(folder / FLOAT_COPY)
    drawn = np.random.default_rng(0).permutation(len(task.examples))[: _CALIBRATION_PAIRS * recipe.quantise]
    calibration = [task.examples[at] for at in drawn]
    mask_id = model.mask_id if recipe.fine_tuning.marks_abuse else None
    export(model, folder, recipe.longest_input, task.spellings(), calibration, mask_id)
    exported = Seq2Seq(folder)
    made_from = {
        "recipe": msgspec.to_builtins(recipe),
        "rows": {"pairs": pairs.training_rows()},
        "dev": _dev_figures(exported, task.dev, judge),
    }
    write_config(folder, msgspec.structs.replace(exported.folder.config, made_from=made_from))
    # What a model saw before this run is unknown.
    write_seen(folder, msgspec.structs.replace(seen_record([pairs], None), is_complete=False))


def _dev_figures(model: Seq2Seq, dev: pd.DataFrame, judge: Detector) -> dict[str, float]:
    """As for the Bi-GRU, but of the exported model, so that they show what quantising cost."""
    references = dev.groupby("text", sort=False)["civil"].agg(list)
    outputs = [model.greedy(text) for text in references.index]
    civil = [not post.flags for post in judge.posts(outputs)]
    chrf = [sentence_chrf(output, each) for output, each in zip(outputs, references, strict=True)]
    return {
        "score": float(np.mean(np.multiply(civil, chrf))),
        "civil": float(np.mean(civil)),
        "chrf": float(np.mean(chrf)),
        "copied": float(np.mean(references.index == outputs)),
        "stock_phrase": (max(Counter(outputs).values()) - 1) / len(outputs),
    }
