"""The paper's six normalizers, ours with copying, and two reference rows, on the same splits and budget."""

import json
import warnings
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from tameez.benchmark.evaluation import judges_for
from tameez.benchmark.judges import JudgeChoice, Judges
from tameez.benchmark.outputs import Outputs
from tameez.benchmark.rewriters import (
    Rewriter,
    as_read,
    posts_to_rewrite,
    raw_rewriter,
    rewritten,
    without_listed_words,
)
from tameez.benchmark.runs import Job, Outcome, RunFolder
from tameez.corpora.datasets import Labelled, Pairs
from tameez.metrics.rewriting import Rewrite
from tameez.normalize.recipe import NormalizerRecipe
from tameez.normalize.training import train_normalizer
from tameez.runtime.config import Cell, ClassifierConfig
from tameez.runtime.folder import ModelFolder
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.seq2seq import Seq2Seq, load_normalizer

OURS = "Bi-GRU + attention + copy"
OURS_UNPAIRED = f"{OURS}, pseudo-pairs and cycle losses"
PAPERS_BEST = "Bi-GRU + attention"
_CYCLED = "cycled posts"  # one corpus name for all the posts, which no pairs beside them have
_CELLS: dict[str, Cell] = {"RNN": "rnn", "Bi-LSTM": "lstm", "Bi-GRU": "gru"}


def architectures(recipe: NormalizerRecipe) -> dict[str, NormalizerRecipe]:
    shapes = {
        name + (" + attention" if attention else ""): replace(
            recipe.architecture, cell=cell, bidirectional=cell != "rnn", attention=attention, copy=False
        )
        for name, cell in _CELLS.items()
        for attention in (False, True)
    }
    shapes[OURS] = replace(shapes[PAPERS_BEST], copy=True)
    papers = replace(recipe, losses=replace(recipe.losses, denoising=0))  # the paper's losses alone
    return {model: replace(papers, architecture=shape) for model, shape in shapes.items()}


def ablations(recipe: NormalizerRecipe) -> dict[str, NormalizerRecipe]:
    """Ours, with the cycle losses added one kind at a time."""
    ours = architectures(recipe)[OURS]
    reconstruction = replace(ours.losses, transferred=0, back_transferred=0)
    return {
        f"{OURS}, with backward reconstruction": replace(ours, losses=reconstruction),
        f"{OURS}, with backward reconstruction and the classifier's loss": ours,
    }


def unpaired_posts(pairs: Pairs) -> Labelled:
    """Half of the texts, and the rewrites of the other half, so that no post has its rewrite there."""
    posts, texts, civil = pairs.as_posts(), pairs.table["text"], pairs.table["civil"]
    is_kept = texts.map(lambda text: zlib.crc32(text.encode()) % 2 == 0)
    rewrites = set(civil[~is_kept]) - set(civil[is_kept]) - set(texts)
    rows = posts.table[posts.table["text"].isin({*texts[is_kept], *rewrites})]
    return Labelled(rows.reset_index(drop=True), posts.labels)


def unpaired_ablations(recipe: NormalizerRecipe) -> dict[str, NormalizerRecipe]:
    return {f"{OURS}, pseudo-pairs alone": replace(recipe, cycle_share=0)}


@dataclass(frozen=True)
class Contender:
    """A normalizer to train. `classifier` gives the folder of the one that it is coupled to."""

    recipe: NormalizerRecipe
    classifier: Callable[[], Path]
    classifier_settings: object
    pairs: Pairs | None = None
    posts: Labelled | None = None

    def settings(self) -> list[object]:
        return [self.recipe, self.classifier_settings, self.posts is None]

    def cycling(self, posts: Labelled, posts_per_epoch: int) -> "Contender":
        """The same, with the cycle losses on so many of `posts` in each epoch."""
        rows = self.recipe.schedule.rows_per_epoch | {_CYCLED: posts_per_epoch}
        recipe = replace(self.recipe, schedule=replace(self.recipe.schedule, rows_per_epoch=rows))
        cycled = Labelled(posts.table.assign(corpus=_CYCLED), posts.labels)
        return Contender(recipe, self.classifier, self.classifier_settings, self.pairs, cycled)


class NormalizerBench:
    """Scores raw outputs, and those in files, on the rude test posts of `data`."""

    def __init__(self, folder: RunFolder, data: Pairs | Labelled, choice: JudgeChoice) -> None:
        self._folder, self._data, self._choice = folder, data, choice
        self._cases = posts_to_rewrite(data, "test")
        self._settings = [data.digest(), *choice.settings()]

    @cached_property
    def _judges(self) -> Judges:
        return judges_for(self._data, "test", self._choice)

    def reference_jobs(self) -> list[Job]:
        copy: Rewriter = str if self._choice.is_textdetox else as_read
        rows = {"copy the input": copy, "delete listed words": without_listed_words}
        return [
            Job(model, 1, self._settings, partial(self._outcome, rewriter))
            for model, rewriter in rows.items()
        ]

    def job(self, model: str, seed: int, contender: Contender) -> Job:
        return Job(
            model,
            seed,
            [*self._settings, *contender.settings()],
            partial(self._network, model, seed, contender),
        )

    def given_job(self, model: str, normalizer: Normalizer | Seq2Seq) -> Job:
        def score() -> Outcome:
            self._judges.refuse_own_work(normalizer.folder.config.made_from.get("classifier"))
            return self._outcome(raw_rewriter(normalizer, in_view=not self._choice.is_textdetox))

        return Job(model, 1, [*self._settings, normalizer.folder.digest], score)

    def outputs_job(self, model: str, outputs: Outputs) -> Job:
        def score() -> Outcome:
            figures, by_post = self._scored(rewritten(self._cases, outputs.by_text.get, raw=False))
            return figures | {"missing": outputs.missing(self.test_texts())}, by_post

        # Stored by content, so that a file that has changed is scored again.
        return Job(model, 1, [*self._settings, outputs.digest], score, f"outputs {outputs.digest[:12]}")

    def test_texts(self) -> list[str]:
        return [case.text for case in self._cases]

    def _network(self, model: str, seed: int, contender: Contender) -> Outcome:
        recipe = replace(contender.recipe, schedule=replace(contender.recipe.schedule, seed=seed))

        def train(folder: Path) -> None:
            if self._choice.classifier:
                self._judges.refuse_own_work(ModelFolder(contender.classifier(), ClassifierConfig).digest)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The normalizer has collapsed")  # the table says so
                train_normalizer(
                    folder,
                    recipe,
                    pairs=contender.pairs,
                    posts=contender.posts,
                    classifier=contender.classifier(),
                )

        folder = self._folder.model(model, seed, [self._data.digest(), *contender.settings()], train)
        rewriter = raw_rewriter(load_normalizer(folder), in_view=not self._choice.is_textdetox)
        return self._outcome(rewriter, folder / "outputs.jsonl")

    def _outcome(self, rewriter: Rewriter, outputs: Path | None = None) -> Outcome:
        rewrites = rewritten(self._cases, rewriter, raw=not self._choice.is_textdetox)
        if outputs:
            outputs.write_text(
                "".join(json.dumps(asdict(each)) + "\n" for each in rewrites), encoding="utf-8"
            )
        return self._scored(rewrites)

    def _scored(self, rewrites: list[Rewrite]) -> Outcome:
        scores = self._judges.scores(rewrites)
        return scores.figures, scores.by_post.astype(float).round(3).tolist()
