"""Distilling a trained classifier into a first stage, and setting that stage's threshold."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from tameez.classify.first_stage import FirstStageNetwork
from tameez.classify.model import ClassifierNetwork
from tameez.classify.vocabulary import main_directions
from tameez.errors import TameezError
from tameez.runtime.config import ClassifierConfig, FirstStage
from tameez.runtime.folder import ModelFolder
from tameez.text.view import normalised
from tameez.training.batching import epoch_batches, padded, sorted_batches
from tameez.training.folders import STAGES
from tameez.training.loop import Task, train
from tameez.training.recipes import Schedule

SIZE = 64
FLAG_RECALL = 0.995  # of each dev corpus's flags
_NEAR_MISS = 1.0  # in logits under a threshold; counted as flags, since a harmless corpus has so few
_SCHEDULE = Schedule(epochs=5, batch_size=128, learning_rate=4e-3, precision="float32")


def add_first_stage(folder: Path, posts: pd.DataFrame, schedule: Schedule = _SCHEDULE) -> None:
    """Add one to the classifier in `folder`. `posts` has `corpus`, `split` and `text`, and no labels."""
    teacher = ClassifierNetwork.load(folder)
    task = FirstStageTask(teacher, ModelFolder(folder, ClassifierConfig), posts, schedule)
    if train(task, schedule, folder / STAGES / "first-stage"):
        teacher.first_stage = task.network
        teacher.config.first_stage = FirstStage(SIZE, round(task.threshold(task.dev_flag_logits()), 3))
        teacher.config.made_from["first_stage"] = {"rows": len(task.train_rows), "dev": task.dev_figures()}
        teacher.save(folder, quantise=teacher.config.made_from["recipe"]["quantise"])


class FirstStageTask(Task):
    def __init__(
        self,
        teacher: ClassifierNetwork,
        folder: ModelFolder[ClassifierConfig],
        posts: pd.DataFrame,
        schedule: Schedule,
    ) -> None:
        super().__init__()
        config, self._schedule, self._digest = folder.config, schedule, folder.digest
        if teacher.ngrams is None:
            raise TameezError("A first stage builds on the n-gram model. Train with an ngram_share over 0.")
        # Every word of the vocabulary is a post too, so that one which no post has is known as well.
        words = sorted(token for token in teacher.tokenizer.get_vocab() if not token.startswith(("##", "[")))
        self.rows = pd.concat(
            [
                posts.assign(text=posts["text"].map(normalised)),
                pd.DataFrame({"corpus": "vocabulary", "split": "train", "text": words}),
            ],
            ignore_index=True,
        )
        readings = self.rows["text"].tolist()
        ids = teacher.encode(readings)
        self.ids = [row[1:-1] for row in ids]
        self.ngram_logits = np.array([teacher.ngrams.logits(text) for text in readings], np.float32)
        raw = (1 - config.ngram_share) * _network_logits(folder, ids) + config.ngram_share * self.ngram_logits
        scale, shift, threshold = np.array(
            [[each.scale, each.shift, each.threshold] for each in config.labels]
        ).T
        self.logits = (raw * scale + shift).astype(np.float32)
        self.margins = (self.logits - logit(threshold.clip(1e-4, 1 - 1e-4))).max(1).astype(np.float32)
        self.train_rows, self.dev_rows = (
            np.flatnonzero(self.rows["split"] == name) for name in ("train", "dev")
        )
        self.network = FirstStageNetwork(len(teacher.embeddings.weight), SIZE, len(config.labels))
        start = main_directions(teacher.embeddings.weight.detach(), SIZE)
        self.network.embeddings.weight.data[:, : start.shape[1]] = start

    def identity(self) -> object:
        return [self._schedule, self._digest, len(self.rows)]

    def batches(self, epoch: int) -> list[np.ndarray]:
        corpora, lengths = (
            self.rows["corpus"].to_numpy()[self.train_rows],
            [len(self.ids[row]) for row in self.train_rows],
        )
        return [
            self.train_rows[batch]
            for batch in epoch_batches(corpora.tolist(), lengths, self._schedule, epoch)
        ]

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        estimates = self._estimates(rows)
        logits, flagged = (
            estimates.new_tensor(each) for each in (self.logits[rows], expit(2 * self.margins[rows] + 1))
        )
        losses = {
            "scores": smooth_l1_loss(estimates[:, :-1], logits),
            "flag": binary_cross_entropy_with_logits(estimates[:, -1], flagged),
        }
        return losses | {"total": losses["scores"] + 2 * losses["flag"]}

    @torch.no_grad()
    def dev_flag_logits(self) -> np.ndarray:
        flag_logits = np.empty(len(self.dev_rows))
        for batch in sorted_batches([len(self.ids[row]) for row in self.dev_rows], 256):
            flag_logits[batch] = self._estimates(self.dev_rows[batch])[:, -1].cpu().numpy()
        return flag_logits

    def threshold(self, flag_logits: np.ndarray) -> float:
        """The highest that keeps enough of the flags of every dev corpus."""
        is_flag = self.margins[self.dev_rows] > -_NEAR_MISS
        corpora = self.rows["corpus"].to_numpy()[self.dev_rows]
        return float(
            pd.Series(flag_logits[is_flag]).groupby(corpora[is_flag]).quantile(1 - FLAG_RECALL).min()
        )

    def dev_figures(self) -> dict[str, float]:
        """The share of each dev corpus cleared. The threshold rests on a few posts, so the score is AUC."""
        flag_logits = self.dev_flag_logits()
        is_cleared = pd.Series(flag_logits < self.threshold(flag_logits))
        shares = is_cleared.groupby(self.rows["corpus"].to_numpy()[self.dev_rows]).mean()
        score = float(roc_auc_score(self.margins[self.dev_rows] >= 0, flag_logits))
        return {str(name): float(share) for name, share in shares.items()} | {"score": score}

    def _estimates(self, rows: np.ndarray) -> Tensor:
        ids, mask = padded([self.ids[row] for row in rows], self.device)
        return self.network(ids, mask, torch.tensor(self.ngram_logits[rows], device=self.device))


def _network_logits(folder: ModelFolder[ClassifierConfig], ids: list[list[int]]) -> np.ndarray:
    """From the stored graph, since int8 is twice as quick as torch."""
    (session,) = folder.sessions("classifier")
    logits = np.empty((len(ids), len(folder.config.labels)))
    for rows in sorted_batches([len(row) for row in ids], 16):
        tokens, mask = padded([ids[row] for row in rows], torch.device("cpu"))
        logits[rows] = session.run(None, {"ids": tokens.numpy(), "mask": mask.numpy()})[0]
    return logits
