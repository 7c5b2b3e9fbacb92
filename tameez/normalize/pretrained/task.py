"""Fine-tuning on pairs, as a task for the training loop."""

import warnings

import numpy as np
import pandas as pd
from torch import Tensor

from tameez.corpora.datasets import Pairs
from tameez.errors import TameezError
from tameez.normalize.pretrained.model import Example, Pretrained
from tameez.normalize.recipe import NormalizerRecipe
from tameez.text import lexicon
from tameez.text.pieces import all_pieces
from tameez.text.view import view
from tameez.training.batching import epoch_batches, sorted_batches
from tameez.training.loop import Task

_MOST_DEV_PAIRS = 200


class FineTuningTask(Task):
    """`rows` and `dev` have `corpus`, `text` and `civil` as the model reads them, and `example`."""

    def __init__(self, model: Pretrained, recipe: NormalizerRecipe, pairs: Pairs) -> None:
        super().__init__()
        self.model, self._recipe, self._digest = model, recipe, pairs.digest()
        settings, rows = recipe.fine_tuning, self._readable(pairs.split("train"))
        if settings.vocabulary_size:
            model.trim([*rows["text"], *rows["civil"]], settings.vocabulary_size)
        model.freeze(settings.frozen_layers)
        model.set_dropout(settings.dropout)
        self.rows, dev = self._encoded(rows), self._encoded(self._readable(pairs.split("dev")))
        self.dev = dev.iloc[:: len(dev) // _MOST_DEV_PAIRS + 1]
        rule = f"change something, keep no rude word, and fit {recipe.longest_input} tokens (longest_input)"
        if self.rows.empty or self.dev.empty:
            raise TameezError(f"No usable rows are left to train or check on. A pair must {rule}.")
        if 2 * len(self.rows) < (given := len(pairs.split("train"))):
            warnings.warn(
                f"Only {len(self.rows):,} of {given:,} training pairs are used, since each must {rule}. "
                "Check that the two columns are not swapped.",
                stacklevel=4,
            )
        self.examples: list[Example] = list(self.rows["example"])

    def identity(self) -> object:
        return [self._recipe, self._digest]

    def batches(self, epoch: int) -> list[np.ndarray]:
        # Both sides are padded, so sort by the source's rough length and then by the rewrite's.
        lengths = [len(source) // 3 * 10_000 + len(target) for source, target in self.examples]
        return epoch_batches(list(self.rows["corpus"]), lengths, self._recipe.schedule, epoch)

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"total": self.model.loss([self.examples[row] for row in rows])}

    def dev_figures(self) -> dict[str, float]:
        """The score is the mean probability of a token: geometric, so the inverse of perplexity."""
        examples = list(self.dev["example"])
        batches = [
            [examples[row] for row in rows]
            for rows in sorted_batches([len(each) for each, _ in examples], 16)
        ]
        tokens = [sum(len(target) + 1 for _, target in batch) for batch in batches]
        loss = float(np.average([self.model.loss(batch).item() for batch in batches], weights=tokens))
        return {"score": float(np.exp(-loss)), "loss": loss}

    def _readable(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A rewrite that keeps a rude word, or changes nothing, would teach just that, and is left out."""
        kept = []
        for corpus, text, civil in zip(rows["corpus"], rows["text"], rows["civil"], strict=True):
            before, after = view(text), view(civil)
            if before and after and not any(map(lexicon.is_rude, all_pieces(after))):
                source = self.model.subwords.plain(text[before[0].start :])
                target = self.model.subwords.plain(civil[after[0].start :]).text
                target = target.lower() if source.is_shouted else target
                if source.text and target and source.text != target:
                    kept.append((corpus, source.text, target))
        return pd.DataFrame(kept, columns=["corpus", "text", "civil"])

    def _encoded(self, rows: pd.DataFrame) -> pd.DataFrame:
        ids = self.model.subwords.ids
        examples = [(ids(text), ids(civil)) for text, civil in zip(rows["text"], rows["civil"], strict=True)]
        fits = [max(map(len, example)) <= self._recipe.longest_input for example in examples]
        return rows.assign(example=pd.Series(examples, dtype=object)).loc[fits]
