"""Training a classifier on labels that may be masked."""

from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tameez.classify.calibration import calibrated, flag_figures, has_both_classes
from tameez.classify.encoders import Encoder, WordVectors, pretrained_encoder
from tameez.classify.examples import Examples
from tameez.classify.glossing import chosen_glosses
from tameez.classify.model import ClassifierNetwork
from tameez.classify.ngram_fitting import fitted_ngrams
from tameez.classify.recipe import ClassifierRecipe
from tameez.classify.vocabulary import extend_vocabulary
from tameez.classify.word_vectors import word_vector_encoder
from tameez.corpora.datasets import AnnotatedPosts, Labelled
from tameez.errors import TameezError
from tameez.runtime.config import ClassifierConfig, Label
from tameez.text.view import normalised, reading, view
from tameez.training.batching import epoch_batches, padded, sorted_batches
from tameez.training.checkpoints import trained_weights
from tameez.training.folders import check_output, model_path
from tameez.training.loop import Task, train
from tameez.training.recipes import checked
from tameez.training.seen import seen_record, write_seen

SPAN_THRESHOLD = 0.35  # a token's probability, from which its word is part of a span
_MOST_DEV_ROWS = 1000  # for each corpus
_LOSS_WEIGHTS = {"logits": 1.0, "tokens": 0.12, "attributes": 0.3}  # a post has many tokens
_EPOCHS, _FEWEST_STEPS = 3, 40  # in each epoch, where the recipe sets no epochs


def train_classifier(
    folder: Path | str,
    recipe: ClassifierRecipe | None = None,
    *,
    posts: Labelled,
    start_from: Path | str | None = None,
) -> None:
    """Train into `folder`, or go on from the checkpoint there. `Detoxifier(classifier=folder)` runs it.

    `start_from` is a trained classifier or "bundled", whose shape then replaces the recipe's.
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
    task = ClassifierTask(posts, recipe, start)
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


class ClassifierTask(Task):
    def __init__(
        self, data: Labelled, recipe: ClassifierRecipe, start: ClassifierNetwork | None = None
    ) -> None:
        super().__init__()
        self.data, self.recipe = data, recipe
        self._started_from = [start.config.checksums] if start else []
        rows = data.split("train")
        views = [view(text) for text in rows["text"]]
        self.readings = list(map(reading, views))
        self.network = _network(recipe, data, self.readings, start)
        self.examples, self.corpora = Examples(rows, views, self.network), rows["corpus"].tolist()
        self.dev = data.split("dev").sample(frac=1, random_state=0).groupby("corpus").head(_MOST_DEV_ROWS)
        self.dev_readings = [normalised(text) for text in self.dev["text"]]
        self.dev_ids = self.network.encode(self.dev_readings)

    def identity(self) -> object:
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
        losses = {
            name: masked_loss(logits.float(), torch.tensor(targets[name], device=self.device))
            for name, logits in outputs.items()
        }
        total = torch.stack([_LOSS_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
        return (losses if len(losses) > 1 else {}) | {"total": total}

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
            counts, wanted = Counter(self.corpora), self.recipe.schedule.rows_per_epoch
            worth = np.array([wanted.get(name, counts[name]) / counts[name] for name in self.corpora])
            self.network.ngrams = ngrams = fitted_ngrams(self.readings, self.examples.targets, worth)
            logits = (1 - share) * logits + share * np.array(list(map(ngrams.logits, self.dev_readings)))
        config.labels = [
            calibrated(name, logits[:, at], self.dev) for at, name in enumerate(self.data.labels)
        ]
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


def masked_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy for each post, summed over the targets that are not NaN."""
    losses = binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return (losses * ~targets.isnan()).sum() / len(targets)


def _network(
    recipe: ClassifierRecipe, data: Labelled, readings: list[str], start: ClassifierNetwork | None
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
        encoder=description,
        # [CLS] and [SEP] take two positions, and RoBERTa leaves two unused.
        window=min(shape.window, description.get("max_position_embeddings", 1024) - 4),
        opening_id=encoder.opening_id,
        closing_id=encoder.closing_id,
        ngram_share=recipe.ngram_share,
    )
    if isinstance(data, AnnotatedPosts):
        config.span_threshold, config.attributes = SPAN_THRESHOLD, list(data.attributes)
    network = ClassifierNetwork(config, encoder.tokenizer, encoder.module)
    if recipe.glossed_below:
        network.glosses = chosen_glosses(readings, network.tokenizer, recipe.glossed_below)
    elif start:
        network.glosses = start.glosses
    if start:
        _copy_weights(start, network)
    return network


def _copy_weights(start: ClassifierNetwork, network: ClassifierNetwork) -> None:
    """Layers sized by the labels start afresh, unless the new labels only add to the old."""
    old_labels, labels = ([label.name for label in each.config.labels] for each in (start, network))
    only_adds = labels[: len(old_labels)] == old_labels
    fresh, old = network.state_dict(), start.state_dict()
    for name in old.keys() & fresh.keys():
        if only_adds or old[name].shape == fresh[name].shape:
            shared = tuple(slice(min(sizes)) for sizes in zip(old[name].shape, fresh[name].shape, strict=True))
            fresh[name][shared].copy_(old[name][shared])
