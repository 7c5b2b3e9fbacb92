"""How a normalizer is built and trained."""

from typing import Annotated

import msgspec

from tameez.runtime.config import Architecture
from tameez.training.recipes import Count, Schedule, Settings, Share, Weight


class LossWeights(Settings, frozen=True, kw_only=True):
    """`pairs` is for rewrite pairs, the others for labelled posts. A loss of weight 0 is not computed."""

    pairs: Weight = 1.0
    forward: Weight = 1.0
    backward: Weight = 1.0
    transferred: Weight = 1.0  # the classifier's loss on the sentence in the other style
    back_transferred: Weight = 1.0  # and on that sentence brought back
    denoising: Weight = 1.0  # ours, not the paper's: see pseudo_pairs.py
    fluency: Weight = 1.0  # ours too, and only with `fluency_rows`: see fluency.py

    def any_on_posts(self) -> bool:
        return any((self.forward, self.backward, self.transferred, self.back_transferred, self.denoising))


class FineTuning(Settings, frozen=True, kw_only=True):
    """For a `pretrained` model, whose token table is always frozen."""

    vocabulary_size: Annotated[int, msgspec.Meta(ge=0)] = 0  # 0 keeps every token
    frozen_layers: Annotated[int, msgspec.Meta(ge=0)] = 0  # the encoder's lowest
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.1
    marks_abuse: bool = False  # tells it which words the classifier finds abusive, so that it need not learn


class NormalizerRecipe(Settings, frozen=True, kw_only=True):
    pretrained: str = ""  # a BART or T5 to fine-tune on pairs, in place of `architecture` and `losses`
    fine_tuning: FineTuning = FineTuning()
    architecture: Architecture = Architecture()
    writable_tokens: Count = 4000
    longest_input: Count = 48  # tokens; longer pairs are left out, and longer posts are cut
    losses: LossWeights = LossWeights()
    # Before the model can repeat a sentence, its transfers are noise, and the losses on them teach nothing.
    cycle_from_epoch: Count = 2
    # Of the batches of posts, with `denoising`. The paper's losses cost ten times as much, and at 1 they
    # undo some of what it teaches.
    cycle_share: Share = 0.05
    fluency_rows: Annotated[int, msgspec.Meta(ge=0)] = 0  # civil sentences to break, in each epoch
    quantise: bool = False
    schedule: Schedule = Schedule(learning_rate=3e-3)
