"""Training a classifier on labels that may be masked."""

import warnings
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from tameez.classify.calibration import calibrated, flag_figures, has_both_classes
from tameez.classify.encoders import Encoder, WordVectors, pretrained_encoder
from tameez.classify.examples import Examples
from tameez.classify.glossing import chosen_glosses
from tameez.classify.losses import masked_loss, output_losses
from tameez.classify.model import ClassifierNetwork
from tameez.classify.ngram_fitting import fitted_ngrams, interpolated, with_added_labels
from tameez.classify.recipe import ClassifierRecipe
from tameez.classify.retention import Teacher, rehearsal_posts
from tameez.classify.vocabulary import extend_vocabulary
from tameez.classify.word_vectors import word_vector_encoder
from tameez.corpora.datasets import AnnotatedPosts, Labelled
from tameez.errors import TameezError
from tameez.runtime.config import ClassifierConfig, Label
from tameez.runtime.ngrams import NGramModel
from tameez.text.view import normalised, reading, view
from tameez.training.batching import epoch_batches, padded, sorted_batches
from tameez.training.checkpoints import stored_run, trained_weights
from tameez.training.folders import check_output, model_path
from tameez.training.loop import Task, train
from tameez.training.recipes import checked
from tameez.training.seen import seen_record, write_seen

SPAN_THRESHOLD = 0.35  # a token's probability, from which its word is part of a span
MOST_DEV_ROWS = 1000  # for each corpus
_EPOCHS, _FEWEST_STEPS = 3, 40  # in each epoch, where the recipe sets no epochs
_FEWEST_TO_RECALIBRATE = 20  # dev posts of each class
_RETAINING = "retaining"  # ends the identity of a RetainingTask


def train_classifier(
    folder: Path | str,
    recipe: ClassifierRecipe | None = None,
    *,
    posts: Labelled,
    start_from: Path | str | None = None,
) -> None:
    """Train into `folder`, or go on from the checkpoint there. `Detoxifier(classifier=folder)` runs it.

    `start_from` is a trained classifier or "bundled", whose shape then replaces the recipe's. If it shares a
    label with `posts`, the new model also retains its other labels and outputs.
    """
    folder, recipe = Path(folder), checked(recipe or ClassifierRecipe())
    if not isinstance(posts, Labelled):
        raise TameezError("A classifier learns from labelled posts. Give what load_posts returns.")
    posts.check_trainable()
    if unknown := sorted(recipe.thresholds.keys() - set(posts.labels)):
        raise TameezError(
            f"The recipe has a threshold for {unknown[0]!r}. Choose from: {', '.join(posts.labels)}."
        )
    check_output(folder)
    schedule = recipe.schedule.fitted(posts.split("train")["corpus"].tolist(), _EPOCHS, _FEWEST_STEPS)
    recipe = msgspec.structs.replace(recipe, schedule=schedule)
    torch.manual_seed(recipe.schedule.seed)
    start_folder = model_path(start_from, "classifier") if start_from else None
    start = ClassifierNetwork.load(start_folder) if start_folder else None
    seen = seen_record([posts], start_folder)
    task = (
        RetainingTask(posts, recipe, start)
        if start and _retains(start, posts, folder)
        else ClassifierTask(posts, recipe, start)
    )
    first_weights = trained_weights(task.network) if start and recipe.start_share else {}
    if train(task, recipe.schedule, folder):
        weights = task.network.state_dict()
        for name, first in first_weights.items():
            weights[name].lerp_(first.to(task.device), recipe.start_share)
        task.finish()
        if start:
            task.network.config.made_from["started_from"] = start.config.made_from
        task.network.save(folder, recipe.quantise)
        write_seen(folder, seen)


def _retains(start: ClassifierNetwork, posts: Labelled, folder: Path) -> bool:
    if isinstance(posts, AnnotatedPosts):  # they teach every output themselves
        return False
    names = [label.name for label in start.config.labels]
    run = stored_run(folder)
    # A checkpoint goes on as it began, and those of 0.1.0 retain nothing.
    if set(names).intersection(posts.labels) and (not run or _RETAINING in run[0]):
        return True
    if dropped := [name for name in names if name not in posts.labels]:
        warnings.warn(
            f"The new model has {', '.join(posts.labels)} in place of the starting model's "
            f"{', '.join(dropped)}. To retain those, give a label column one of their names.",
            stacklevel=3,
        )
    return False


class ClassifierTask(Task):
    def __init__(
        self, data: Labelled, recipe: ClassifierRecipe, start: ClassifierNetwork | None = None
    ) -> None:
        super().__init__()
        self.data, self.recipe = data, recipe
        self._started_from = [start.config.checksums] if start else []
        self._first_ngrams = start.ngrams if start and _has_labels(start, data) else None
        rows = data.split("train")
        views = [view(text) for text in rows["text"]]
        self.readings = list(map(reading, views))
        self.network = self._new_network(start)
        self.examples, self.corpora = Examples(rows, views, self.network), rows["corpus"].tolist()
        self.dev = data.split("dev").sample(frac=1, random_state=0).groupby("corpus").head(MOST_DEV_ROWS)
        self.dev_readings = [normalised(text) for text in self.dev["text"]]
        self.dev_ids = self.network.encode(self.dev_readings)

    def _new_network(self, start: ClassifierNetwork | None) -> ClassifierNetwork:
        return _network(self.recipe, self.data, self.readings, start)

    def identity(self) -> list[object]:
        return [self.recipe, self.data.digest(), *self._started_from]

    def parameter_groups(self) -> list[dict]:
        rate, table = self.recipe.schedule.learning_rate, self.network.embeddings.weight
        layers = [weight for weight in self.network.encoder.parameters() if weight is not table]
        heads = filter(None, (self.network.head, self.network.token_head, self.network.attribute_head))
        return [
            {"params": [weight for head in heads for weight in head.parameters()]},
            {"params": layers, "lr": rate * self.recipe.encoder_rate},
            {"params": [table], "lr": rate * self.recipe.embedding_rate},
        ]

    def batches(self, epoch: int) -> list[np.ndarray]:
        return epoch_batches(self.corpora, self.examples.lengths, self.recipe.schedule, epoch)

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        examples = self.examples
        outputs = self.network.outputs(*padded([examples.ids[row] for row in rows], self.device))
        targets = {"logits": examples.targets[rows], "attributes": examples.attributes[rows]}
        if "tokens" in outputs:
            targets["tokens"] = examples.token_targets(rows)
        wanted = {name: torch.tensor(targets[name], device=self.device) for name in outputs}
        return output_losses(outputs, wanted, self.recipe.loss)

    @torch.no_grad()
    def dev_logits(self) -> np.ndarray:
        logits = np.empty((len(self.dev_ids), len(self.data.labels)))
        for rows in sorted_batches([len(ids) for ids in self.dev_ids]):
            batch = padded([self.dev_ids[row] for row in rows], self.device)
            logits[rows] = self.network(*batch).float().cpu().numpy()
        return logits

    def dev_figures(self) -> dict[str, float]:
        """Area under the ROC curve, which needs no threshold, for each corpus and label."""
        logits = self.dev_logits()
        figures = {}
        for at, label in enumerate(self.data.labels):
            for corpus in self.dev["corpus"].unique():
                rows = ((self.dev["corpus"] == corpus) & self.dev[label].notna()).to_numpy()
                gold = self.dev[label].to_numpy()[rows] == 1
                if has_both_classes(gold):
                    figures[f"{corpus}/{label}"] = float(roc_auc_score(gold, logits[rows, at]))
        if figures:
            return figures | {"score": float(np.mean(list(figures.values())))}
        targets = torch.tensor(self.dev[list(self.data.labels)].to_numpy(float))
        return {"score": -float(masked_loss(torch.tensor(logits), targets))}

    def finish(self) -> None:
        """Add the n-gram model, and calibrate the two together on the dev split."""
        config, logits = self.network.config, self.dev_logits()
        if share := config.ngram_share:
            self.network.ngrams = ngrams = self.network.ngrams or self._fitted_ngrams()
            logits = (1 - share) * logits + share * np.array(list(map(ngrams.logits, self.dev_readings)))
        config.labels = [self._calibrated(name, logits[:, at]) for at, name in enumerate(self.data.labels)]
        config.labels = [
            msgspec.structs.replace(each, threshold=self.recipe.thresholds.get(each.name, each.threshold))
            for each in config.labels
        ]
        config.made_from = {
            "recipe": msgspec.to_builtins(self.recipe),
            "rows": self.data.training_rows(),
            "dev": {
                each.name: flag_figures(each, logits[:, at], self.dev)
                for at, each in enumerate(config.labels)
            },
        }

    def _fitted_ngrams(self) -> NGramModel:
        counts, wanted = Counter(self.corpora), self.recipe.schedule.rows_per_epoch
        row_weights = np.array([wanted.get(name, counts[name]) / counts[name] for name in self.corpora])
        ngrams = fitted_ngrams(self.readings, self.examples.targets, row_weights)
        return (
            interpolated(ngrams, self._first_ngrams, self.recipe.start_share)
            if self._first_ngrams
            else ngrams
        )

    def _calibrated(self, name: str, logits: np.ndarray) -> Label:
        return calibrated(name, logits, self.dev)


class RetainingTask(ClassifierTask):
    """Fine-tuning in which the starting model keeps its labels, token head, attributes and n-gram model."""

    def __init__(self, data: Labelled, recipe: ClassifierRecipe, start: ClassifierNetwork) -> None:
        teacher = Teacher(start, data)  # first, since the student takes over the start's encoder
        self._old_labels = {label.name: label for label in start.config.labels}
        labels = tuple(dict.fromkeys([*self._old_labels, *data.labels]))
        table = data.table.assign(**{name: np.nan for name in labels if name not in data.labels})
        self._has_retained_labels = bool(teacher.retained)
        super().__init__(Labelled(table, labels), recipe, start)
        self.teacher = teacher
        self._rehearsal, self._checked_on = ([*map(normalised, posts)] for posts in rehearsal_posts())

    def _new_network(self, start: ClassifierNetwork | None) -> ClassifierNetwork:
        assert start
        network = _network(self.recipe, self.data, self.readings, start, retain=True)
        # A retained label's calibration holds only for the n-gram model that it was fitted with.
        if self._has_retained_labels or not self.recipe.ngram_share:
            if self.recipe.ngram_share not in (0, start.config.ngram_share):
                warnings.warn("ngram_share stays the starting model's, for its other labels.", stacklevel=2)
            network.config.ngram_share = start.config.ngram_share
            network.ngrams = start.ngrams and with_added_labels(start.ngrams, len(self.data.labels))
        return network

    def identity(self) -> list[object]:
        return [*super().identity(), _RETAINING]

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        if not (self.teacher.taught or self.network.token_head or self.network.attribute_head):
            return super().forward(rows)
        gold = torch.tensor(self.examples.targets[rows], device=self.device)
        own = self._distilled([self.readings[row] for row in rows], gold)
        drawn = torch.randint(len(self._rehearsal), (len(rows),)).tolist()
        rehearsed = self._distilled([self._rehearsal[at] for at in drawn], torch.full_like(gold, np.nan))
        return own | {"rehearsal": rehearsed["total"], "total": own["total"] + rehearsed["total"]}

    def finish(self) -> None:
        super().finish()
        self.teacher.check_retention(self.network, self._checked_on)

    def _distilled(self, readings: list[str], gold: Tensor) -> dict[str, Tensor]:
        ids = self.network.encode(readings)
        outputs = self.network.outputs(*padded(ids, self.device))
        return output_losses(outputs, self.teacher.targets(readings, ids, gold), self.recipe.loss)

    def _calibrated(self, name: str, logits: np.ndarray) -> Label:
        """The starting model's calibration is better than one fitted on a handful of dev posts."""
        fewest = min((self.dev[name] == value).sum() for value in (0, 1))
        if name in self._old_labels and fewest < _FEWEST_TO_RECALIBRATE:
            return self._old_labels[name]
        return super()._calibrated(name, logits)


def _network(
    recipe: ClassifierRecipe,
    data: Labelled,
    readings: list[str],
    start: ClassifierNetwork | None,
    retain: bool = False,
) -> ClassifierNetwork:
    if start:
        encoder = Encoder(start.encoder, start.tokenizer, start.config.opening_id, start.config.closing_id)
    elif recipe.word_vectors:
        encoder = word_vector_encoder(recipe.word_vectors, readings)
    else:
        encoder = pretrained_encoder(recipe.encoder)
    if recipe.extra_words and not isinstance(encoder.module, WordVectors):
        extend_vocabulary(encoder, readings, recipe.extra_words, recipe.extra_words_guide)
    description, shape = encoder.description(), start.config if start else recipe
    config = ClassifierConfig(
        labels=[Label(name) for name in data.labels],
        head=shape.head,
        head_size=shape.head_size,
        routing_rounds=shape.routing_rounds,
        encoder=description,
        # [CLS] and [SEP] take two positions, and RoBERTa leaves two unused.
        window=min(shape.window, description.get("max_position_embeddings", 1024) - 4),
        opening_id=encoder.opening_id,
        closing_id=encoder.closing_id,
        ngram_share=recipe.ngram_share,
    )
    if isinstance(data, AnnotatedPosts):
        config.span_threshold, config.attributes = SPAN_THRESHOLD, list(data.attributes)
    elif start and retain:
        config.span_threshold, config.attributes = start.config.span_threshold, start.config.attributes
    network = ClassifierNetwork(config, encoder.tokenizer, encoder.module)
    if recipe.glossed_below:
        network.glosses = chosen_glosses(readings, network.tokenizer, recipe.glossed_below)
    elif start:
        network.glosses = start.glosses
    if start:
        _copy_weights(start, network)
        if isinstance(data, AnnotatedPosts) and _has_labels(start, data) and not recipe.ngram_share:
            network.ngrams, config.ngram_share = start.ngrams, start.config.ngram_share
    return network


def _has_labels(network: ClassifierNetwork, data: Labelled) -> bool:
    return [each.name for each in network.config.labels] == [*data.labels]


def _copy_weights(start: ClassifierNetwork, network: ClassifierNetwork) -> None:
    """Layers sized by the labels start afresh, unless the new labels only add to the old."""
    old_labels, labels = ([label.name for label in each.config.labels] for each in (start, network))
    only_adds = labels[: len(old_labels)] == old_labels
    fresh, old = network.state_dict(), start.state_dict()
    for name in old.keys() & fresh.keys():
        if only_adds or old[name].shape == fresh[name].shape:
            shared = tuple(
                slice(min(sizes)) for sizes in zip(old[name].shape, fresh[name].shape, strict=True)
            )
            fresh[name][shared].copy_(old[name][shared])
