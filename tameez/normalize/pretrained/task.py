"""Fine-tuning on pairs, as a task for the training loop."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
from torch import Tensor

from tameez.corpora.datasets import Pairs
from tameez.errors import TameezError
from tameez.normalize.pretrained.model import Example, Pretrained
from tameez.normalize.recipe import NormalizerRecipe
from tameez.pipeline.posts import Detector
from tameez.runtime.subwords import character_scores
from tameez.text import lexicon
from tameez.text.pieces import all_pieces
from tameez.text.plain import PlainText
from tameez.text.scripts import has_devanagari
from tameez.text.view import view
from tameez.training.batching import epoch_batches, sorted_batches
from tameez.training.loop import Task

_MOST_DEV_PAIRS = 200


class FineTuningTask(Task):
    """In `rows` and `dev`, `text` and `civil` are as the model reads them, and `typed` is as given."""

    def __init__(self, model: Pretrained, recipe: NormalizerRecipe, pairs: Pairs, detector: Detector) -> None:
        super().__init__()
        self.model, self._recipe, self._digest = model, recipe, pairs.digest()
        settings, rows = recipe.fine_tuning, self._readable(pairs.split("train"))
        if settings.vocabulary_size:
            model.trim([*rows["text"], *rows["civil"]], settings.vocabulary_size)
        model.freeze(settings.frozen_layers)
        model.set_dropout(settings.dropout)
        self.rows, dev = self._encoded(rows), self._encoded(self._readable(pairs.split("dev")))
        self.dev = dev.iloc[:: len(dev) // _MOST_DEV_PAIRS + 1]
        if settings.marks_abuse:
            self.rows, self.dev = self._marked(self.rows, detector), self._marked(self.dev, detector)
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

    def spellings(self) -> dict[str, str] | None:
        """The commonest spelling of each word that the rewrites add, if the pairs have Devanagari."""
        if not self.rows["typed"].map(has_devanagari).any():
            return None
        counts = Counter(pair for each in self.rows["spellings"] for pair in each.items())
        return dict(sorted(dict(pair for pair, _ in reversed(counts.most_common())).items()))

    def identity(self) -> object:
        return [self._recipe, self._digest]

    def batches(self, epoch: int) -> list[np.ndarray]:
        # Both sides are padded, so sort by the source's rough length and then by the rewrite's.
        lengths = [len(each.source) // 3 * 10_000 + len(each.target) for each in self.examples]
        return epoch_batches(list(self.rows["corpus"]), lengths, self._recipe.schedule, epoch)

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"total": self.model.loss([self.examples[row] for row in rows])}

    def dev_figures(self) -> dict[str, float]:
        """The score is the mean probability of a token: geometric, so the inverse of perplexity."""
        examples = list(self.dev["example"])
        batches = [
            [examples[row] for row in rows]
            for rows in sorted_batches([len(each.source) for each in examples], 16)
        ]
        tokens = [sum(len(each.target) + 1 for each in batch) for batch in batches]
        loss = float(np.average([self.model.loss(batch).item() for batch in batches], weights=tokens))
        return {"score": float(np.exp(-loss)), "loss": loss}

    def _readable(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A rewrite that keeps a rude word, or changes nothing, would teach just that, and is left out."""
        kept = []
        for corpus, text, civil in zip(rows["corpus"], rows["text"], rows["civil"], strict=True):
            before, after = view(text), view(civil)
            if before and after and not any(map(lexicon.is_rude, all_pieces(after))):
                typed = text[before[0].start :]
                source, target = map(self.model.subwords.plain, (typed, civil[after[0].start :]))
                wording = target.text.lower() if source.is_shouted else target.text
                if source.text and wording and source.text != wording:
                    kept.append((corpus, typed, source.text, wording, _new_spellings(source, target)))
        return pd.DataFrame(kept, columns=["corpus", "typed", "text", "civil", "spellings"])

    def _encoded(self, rows: pd.DataFrame) -> pd.DataFrame:
        ids = self.model.subwords.ids
        examples = [Example(ids(text), ids(civil)) for text, civil in rows[["text", "civil"]].to_numpy()]
        fits = [max(map(len, example)) <= self._recipe.longest_input for example in examples]
        return rows.assign(example=pd.Series(examples, dtype=object)).loc[fits]

    def _marked(self, rows: pd.DataFrame, detector: Detector) -> pd.DataFrame:
        subwords, abuse = self.model.subwords, {}
        for post in detector.posts(rows["typed"].unique(), quick=False):
            scores = character_scores(post.text, post.words, detector.word_scores(post))
            abuse[post.text] = subwords.abuse(subwords.plain(post.text), scores)
        examples = [
            each._replace(abuse=abuse[typed]) for typed, each in rows[["typed", "example"]].to_numpy()
        ]
        return rows.assign(example=pd.Series(examples, rows.index, dtype=object))


def _new_spellings(source: PlainText, target: PlainText) -> dict[str, str]:
    return {shown: word for shown, word in target.spellings.items() if shown not in source.spellings}
