"""Training a normalizer on rewrite pairs, on labelled posts by cycle losses, or on both."""

import warnings
from collections import Counter
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch
from tokenizers.models import WordPiece
from torch import Tensor

from tameez.classify.model import ClassifierNetwork
from tameez.corpora.datasets import Labelled, Pairs
from tameez.errors import TameezError
from tameez.metrics.overlap import sentence_chrf
from tameez.metrics.rewriting import COLLAPSE_LIMITS
from tameez.normalize.building import grown_normalizer, new_normalizer
from tameez.normalize.cycle import cycle_losses, rudeness
from tameez.normalize.examples import Encoding, Examples, writable_tokens
from tameez.normalize.fluency import Corrupter, fluency_loss
from tameez.normalize.pretrained.model import FLOAT_COPY
from tameez.normalize.pretrained.training import fine_tune
from tameez.normalize.pseudo_pairs import PseudoPairs
from tameez.normalize.recipe import LossWeights, NormalizerRecipe
from tameez.normalize.storage import TrainableNormalizer
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import ModelFolder
from tameez.runtime.normalizer import CIVIL, RUDE, joined_tokens
from tameez.runtime.seq2seq import is_seq2seq
from tameez.training.batching import epoch_batches, padded, sorted_batches
from tameez.training.folders import check_output, model_path
from tameez.training.loop import Task, train
from tameez.training.recipes import checked
from tameez.training.seen import seen_record, write_seen

_MOST_DEV_SENTENCES = 400
_EPOCHS, _FEWEST_STEPS = 10, 50  # in each epoch, where the recipe sets no epochs
_COLLAPSES = {
    "copied": "copies {:.0%} of dev posts unchanged. Add posts or pairs, or raise losses.transferred",
    "stock_phrase": "gives one same output for {:.0%} of dev posts. Lower losses.transferred, or add rows",
}


def train_normalizer(
    folder: Path | str,
    recipe: NormalizerRecipe | None = None,
    *,
    pairs: Pairs | None = None,
    posts: Labelled | None = None,
    classifier: Path | str | None = None,
    start_from: Path | str | None = None,
) -> None:
    """Train into `folder`, or go on from the checkpoint there. `Detoxifier(normalizer=folder)` runs it.

    The normalizer takes its vocabulary from `classifier` (by default the bundled one), which is frozen.
    `start_from` is a trained normalizer or "bundled", whose shape then replaces the recipe's. With
    `recipe.pretrained`, that BART or T5 is fine-tuned on the pairs instead.
    """
    folder, recipe = Path(folder), checked(recipe or NormalizerRecipe())
    _check_start(recipe, posts, start_from)
    _check_data(recipe, pairs, posts)
    check_output(folder)
    if recipe.pretrained and pairs:
        fine_tune(folder, recipe, pairs, model_path(classifier or "bundled", "classifier"))
        return
    corpora = [name for data in (pairs, posts) if data for name in data.split("train")["corpus"]]
    recipe = msgspec.structs.replace(recipe, schedule=recipe.schedule.fitted(corpora, _EPOCHS, _FEWEST_STEPS))
    classifier = model_path(classifier or "bundled", "classifier")
    coupled = ClassifierNetwork.load(classifier)
    if not isinstance(coupled.tokenizer.model, WordPiece):
        raise TameezError(
            "A normalizer needs a classifier with a WordPiece vocabulary, as BERT has. Name one."
        )
    torch.manual_seed(recipe.schedule.seed)
    start_folder = model_path(start_from, "normalizer") if start_from else None
    start = TrainableNormalizer.load(start_folder) if start_folder else None
    seen = seen_record(filter(None, (pairs, posts)), start_folder)
    task = NormalizerTask(recipe, pairs, posts, coupled, start)
    if not train(task, recipe.schedule, folder):
        return
    dev = task.dev_figures()
    for figure, message in _COLLAPSES.items():
        if dev[figure] > COLLAPSE_LIMITS[figure]:
            warnings.warn(f"The normalizer has collapsed: it {message.format(dev[figure])}.", stacklevel=2)
    rows = {name: data.training_rows() for name, data in (("pairs", pairs), ("posts", posts)) if data}
    task.network.config.made_from = {
        "recipe": msgspec.to_builtins(recipe),
        "rows": rows,
        "dev": dev,
        "classifier": ModelFolder(classifier, ClassifierConfig).digest,
    }
    task.normalizer.save(folder, recipe.quantise)
    write_seen(folder, seen)


def _check_start(recipe: NormalizerRecipe, posts: Labelled | None, start_from: Path | str | None) -> None:
    if recipe.pretrained and posts is not None:
        raise TameezError("A pretrained model learns from rewrite pairs alone. Give pairs, and no posts.")
    if recipe.pretrained and start_from:
        raise TameezError("Both --pretrained and --start-from say where to start. Give only one of the two.")
    if start_from and is_seq2seq(Path(start_from)):
        raise TameezError(
            f"{start_from} is a BART or T5. Give --pretrained {Path(start_from, FLOAT_COPY)} instead."
        )


def _check_data(recipe: NormalizerRecipe, pairs: Pairs | None, posts: Labelled | None) -> None:
    if pairs is None and posts is None:
        raise TameezError("There is nothing to train on. Give rewrite pairs, labelled posts or both.")
    if not isinstance(pairs, Pairs | None) or not isinstance(posts, Labelled | None):
        raise TameezError("Give `pairs` what load_pairs returns, and `posts` what load_posts returns.")
    if posts and not (recipe.losses.any_on_posts() or (pairs and recipe.fluency_rows)):
        raise TameezError("Every loss on labelled posts has the weight 0. Raise one, or leave the posts out.")
    if pairs and not recipe.losses.pairs:
        raise TameezError("losses.pairs is 0, so the pairs would teach nothing. Raise it, or leave them out.")
    for data in filter(None, (pairs, posts)):
        data.check_trainable()


class NormalizerTask(Task):
    """Row numbers count the pairs, then the posts, then the civil sentences to break. No batch mixes them."""

    def __init__(
        self,
        recipe: NormalizerRecipe,
        pairs: Pairs | None,
        posts: Labelled | None,
        classifier: ClassifierNetwork,
        start: TrainableNormalizer | None = None,
    ) -> None:
        super().__init__()
        self.recipe, self.classifier = recipe, classifier.requires_grad_(False)
        self._identity: list[object] = [recipe, classifier.config, start and start.network.config]
        self._identity += [data and data.digest() for data in (pairs, posts)]
        encoding = Encoding(classifier.tokenizer, classifier.config.closing_id, recipe.longest_input)
        self.pairs = encoding.pairs(pairs.split("train")) if pairs else Examples()
        self.posts = encoding.posts(posts, "train") if posts else Examples()
        self.dev = _dev_references(encoding, pairs, posts)
        if not (self.pairs.sources or self.posts.sources) or not self.dev:
            raise TameezError(
                "No usable rows are left to train or check on. A pair must change something, "
                f"keep no rude word, and be under {recipe.longest_input} tokens (longest_input)."
            )
        if pairs and 2 * len(self.pairs.sources) < (given := len(pairs.split("train"))):
            warnings.warn(
                f"Only {len(self.pairs.sources):,} of {given:,} training pairs are used. The others "
                f"change nothing, keep a rude word or pass {recipe.longest_input} tokens (longest_input). "
                "Check that the two columns are not swapped.",
                stacklevel=3,
            )
        if self.posts.sources and recipe.losses.denoising:
            self._pseudo_pairs = PseudoPairs(self.posts, [] if pairs else list(self.dev), classifier.eval())
            # Against the post itself, the epoch that changes least would win.
            self.dev = self._pseudo_pairs.dev_rewrites or self.dev
        cycled = self.posts if recipe.losses.any_on_posts() else Examples()
        writable = writable_tokens(self.pairs, cycled, recipe.writable_tokens, classifier.config.closing_id)
        self.normalizer = (
            grown_normalizer(start, recipe, classifier, writable)
            if start
            else new_normalizer(recipe, classifier, writable)
        )
        self.normalizer.words |= {
            *self.pairs.civil_words,
            *(w for w, n in cycled.civil_words.items() if n > 1),
        }
        self.network = self.normalizer.network
        self._whole = _civil_sentences(self.pairs, self.posts) if recipe.fluency_rows else []
        self._first_cycle_epoch = (
            1 if start else min(recipe.cycle_from_epoch, recipe.schedule.epochs or _EPOCHS)
        )
        self._warm_ups_left = 0  # counting the epoch in hand

    @cached_property
    def _corrupter(self) -> Corrupter:
        return Corrupter(self.classifier.tokenizer, self.pairs, self.classifier.config.closing_id)

    def identity(self) -> object:
        return self._identity

    def train(self, mode: bool = True) -> "NormalizerTask":
        super().train(mode)
        self.classifier.eval()
        return self

    def batches(self, epoch: int) -> list[np.ndarray]:
        self._warm_ups_left = max(0, self._first_cycle_epoch - 1 - epoch)
        schedule, batches = self.recipe.schedule, []
        first_post = len(self.pairs.sources)
        for offset, rows in ((0, self.pairs), (first_post, self.posts)):
            if rows.sources and (rows is self.pairs or self.recipe.losses.any_on_posts()):
                # The decoder costs the most, so its side counts double.
                sides = zip(rows.sources, rows.targets or rows.sources, strict=True)
                lengths = [len(source) + 2 * len(target) for source, target in sides]
                batches += [offset + batch for batch in epoch_batches(rows.corpora, lengths, schedule, epoch)]
        if self._whole:
            drawn = msgspec.structs.replace(
                schedule, rows_per_epoch={"": self.recipe.fluency_rows}, batch_size=2 * schedule.batch_size
            )
            found = epoch_batches([""] * len(self._whole), list(map(len, self._whole)), drawn, epoch)
            batches += [first_post + len(self.posts.sources) + batch for batch in found]
        return [batches[at] for at in np.random.default_rng([schedule.seed, epoch]).permutation(len(batches))]

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        weights = self.recipe.losses
        if rows[0] >= (first_whole := len(self.pairs.sources) + len(self.posts.sources)):
            sentences = [self._whole[row - first_whole] for row in rows]
            losses = {"fluency": fluency_loss(self.network, self._corrupter, sentences)}
        elif rows[0] < len(self.pairs.sources):
            source, state = self._read_rude([self.pairs.sources[row] for row in rows])
            target, mask = padded([self.pairs.targets[row] for row in rows], self.device)
            civil = torch.full_like(target[:, 0], CIVIL)
            losses = {"pairs": self.network.reconstruction_loss(target, mask, civil, state, source)}
        else:
            weights = self._post_weights()
            losses = self._post_losses(rows - len(self.pairs.sources), weights)
        weighted = [getattr(weights, name) * loss for name, loss in losses.items()]
        return losses | {"total": sum(weighted[1:], weighted[0])}

    @torch.no_grad()
    def dev_figures(self) -> dict[str, float]:
        """The score is chrF, counted only for outputs that the coupled classifier passes."""
        sources = list(self.dev)
        outputs, civil, chrf, copied = [], [], [], []
        for rows in sorted_batches([len(source) for source in sources]):
            source, state = self._read_rude([sources[row] for row in rows])
            ids, mask = self.network.greedy(torch.full_like(source.ids[:, 0], CIVIL), state, source)
            civil += (rudeness(self.classifier, self.classifier.embeddings(ids), mask) < 0).tolist()
            for row, tokens, length in zip(rows, ids.tolist(), mask.sum(1).tolist(), strict=True):
                outputs.append(tuple(tokens[:length]))
                copied.append(outputs[-1] == sources[row])
                references = [self._text(reference) for reference in self.dev[sources[row]]]
                chrf.append(sentence_chrf(self._text(tokens[:length]), references))
        # With no pairs, a warm-up epoch has only learnt to copy: it must neither be kept nor end the run.
        only_copies = self._warm_ups_left and not self.pairs.sources
        return {
            "score": float(-self._warm_ups_left if only_copies else np.mean(np.multiply(civil, chrf))),
            "civil": float(np.mean(civil)),
            "chrf": float(np.mean(chrf)),
            "copied": float(np.mean(copied)),
            "stock_phrase": (max(Counter(outputs).values()) - 1) / len(outputs),
        }

    def _post_weights(self) -> LossWeights:
        """For one batch. It draws from torch's generator, which the training loop seeds for each step."""
        weights = self.recipe.losses
        no_cycle = msgspec.structs.replace(weights, forward=0, backward=0, transferred=0, back_transferred=0)
        if weights.denoising:
            return no_cycle if self._warm_ups_left or torch.rand(()) >= self.recipe.cycle_share else weights
        # A warm-up has nothing else to learn copying from.
        return (
            msgspec.structs.replace(no_cycle, forward=weights.forward or 1)
            if self._warm_ups_left
            else weights
        )

    def _post_losses(self, rows: np.ndarray, weights: LossWeights) -> dict[str, Tensor]:
        ids, mask = padded([self.posts.sources[row] for row in rows], self.device)
        style = ids.new_tensor([self.posts.styles[row] for row in rows])
        losses = cycle_losses(self.network, self.classifier, ids, mask, style, weights)
        if weights.denoising:
            sources, targets, styles = zip(*map(self._pseudo_pairs.drawn, rows), strict=True)
            target, style = padded(targets, self.device), ids.new_tensor(styles)
            source, state = self.network.encode(*padded(sources, self.device), 1 - style)
            losses["denoising"] = self.network.reconstruction_loss(*target, style, state, source)
        return losses

    def _read_rude(self, rows: list) -> tuple:
        ids, mask = padded(rows, self.device)
        return self.network.encode(ids, mask, torch.full_like(ids[:, 0], RUDE))

    def _text(self, ids: list[int]) -> str:
        return " ".join(piece for _, piece in joined_tokens(self.normalizer.tokenizer, ids[:-1]))


def _civil_sentences(pairs: Examples, posts: Examples) -> list[list[int]]:
    harmless = [row for row, style in zip(posts.sources, posts.styles, strict=True) if style == CIVIL]
    return [*map(list, dict.fromkeys(map(tuple, harmless or pairs.targets)))]


def _dev_references(
    encoding: Encoding, pairs: Pairs | None, posts: Labelled | None
) -> dict[tuple[int, ...], list[list[int]]]:
    """Rude dev sentences, each with its rewrites, or with itself where there are none."""
    references: dict[tuple[int, ...], list[list[int]]] = {}
    if pairs:
        examples = encoding.pairs(pairs.split("dev"))
        for source, target in zip(examples.sources, examples.targets, strict=True):
            references.setdefault(tuple(source), []).append(target)
    elif posts:
        examples = encoding.posts(posts, "dev")
        references = {
            tuple(row): [row]
            for row, style in zip(examples.sources, examples.styles, strict=True)
            if style == RUDE
        }
    return dict(list(references.items())[:: len(references) // _MOST_DEV_SENTENCES + 1])
