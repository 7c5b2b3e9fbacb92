"""What the shared loop trains: telling the classes apart and, before that, matching images to texts."""

import numpy as np
import torch
from torch import Tensor, nn

from tameez.corpora.memes.dataset import Memes
from tameez.metrics.classification import macro_f1
from tameez.multimodal.inputs import keyword_vector, padded_ids, token_ids
from tameez.multimodal.learning.features import ImageFeatures, TextFeatures
from tameez.multimodal.models.network import Batch, MemeNetwork
from tameez.multimodal.models.oriol import OriolFusion
from tameez.multimodal.models.recipes import MemeRecipe
from tameez.training.batching import epoch_batches, sorted_batches
from tameez.training.loop import Task


class MemeTask(Task):
    """Make it after choosing whether the network's encoders learn. Rows are positions in `memes.table`."""

    def __init__(self, network: MemeNetwork, memes: Memes, recipe: MemeRecipe, identity: object) -> None:
        super().__init__()
        self.network, self.recipe, self._identity = network, recipe, identity
        table, how = memes.table, network.config.text
        self.rows = {split: np.flatnonzero(table["split"] == split) for split in ("train", "dev", "test")}
        self.classes = table["label"].to_numpy(np.int64)
        self._ids = [
            token_ids(text, how, network.tokenizer, network.glosses) if how else [] for text in table["text"]
        ]
        self._keywords = np.array([keyword_vector(text, how) if how else [] for text in table["text"]], "f4")
        self._images = list(zip(table["image"], table["sha256"], strict=True))
        self._text = TextFeatures(network.text) if network.text else None
        self._image = ImageFeatures(network.image) if network.image else None
        counts = memes.class_counts()
        balances = len(counts) > 2 if recipe.balance_classes is None else recipe.balance_classes
        self._weights = counts.mean() / counts if balances else np.ones(len(counts))

    def prepare(self) -> None:
        training, dev = self.rows["train"], self.rows["dev"]
        if self._text:
            self._text.prepare([self._ids[row] for row in (*training, *dev)], "Encoding texts")
        if self._image:
            items = self._image_items(training, self._crop(0)) + self._image_items(dev, None)
            self._image.prepare(items, "Encoding images")

    def identity(self) -> object:
        return self._identity

    def parameter_groups(self) -> list[dict]:
        tops = [encoder.top_layers() for encoder in (self.network.text, self.network.image) if encoder]
        slow = {id(weight): weight for top in tops for weight in top.parameters() if weight.requires_grad}
        rest = [weight for weight in self.parameters() if weight.requires_grad and id(weight) not in slow]
        rate = self.recipe.schedule.learning_rate * self.recipe.encoder_rate
        return [{"params": rest}, {"params": list(slow.values()), "lr": rate}]

    def batches(self, epoch: int) -> list[np.ndarray]:
        """Each number tells the epoch too, as `epoch * memes + row`, since the epoch picks the crop."""
        rows = self.rows["train"]
        lengths = [len(self._ids[row]) for row in rows]
        batches = epoch_batches(["memes"] * len(rows), lengths, self.recipe.schedule, epoch)
        return [epoch * len(self._ids) + rows[batch] for batch in batches]

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        epochs, rows = np.divmod(rows, len(self._ids))
        outputs = self.network.head(self.batch(rows, rows, self._crop(int(epochs[0])))).float()
        classes = self.classes[rows]
        losses = self.network.head.losses(outputs, torch.tensor(classes, device=self.device))
        return {"total": (losses * losses.new_tensor(self._weights[classes])).mean()}

    def dev_figures(self) -> dict[str, float]:
        gold, predicted = self.classes[self.rows["dev"]], self.probabilities("dev").argmax(1)
        score = macro_f1(gold, predicted, len(self._weights))
        return {"accuracy": 100 * float((gold == predicted).mean()), "score": score}

    @torch.no_grad()
    def probabilities(self, split: str) -> np.ndarray:
        """(memes, classes), in the split's order."""
        rows, head = self.rows[split], self.network.head
        probabilities = np.empty((len(rows), len(self._weights)))
        for at in sorted_batches([len(self._ids[row]) for row in rows], 16):
            probabilities[at] = head.probabilities(head(self.batch(rows[at], rows[at])).float()).cpu().numpy()
        return probabilities

    def batch(self, texts: np.ndarray, images: np.ndarray, crop: int | None = None) -> Batch:
        """The texts of some rows, beside the images of as many."""
        tokens = [self._ids[row] for row in texts]
        ids, mask, keywords = (
            torch.from_numpy(part).to(self.device) for part in (*padded_ids(tokens), self._keywords[texts])
        )
        text = self._text(tokens) if self._text else None
        image = self._image(self._image_items(images, crop)) if self._image else None
        return Batch(ids, mask, keywords, text, image)

    def _crop(self, epoch: int) -> int | None:
        return epoch % self.recipe.random_crops if self.recipe.random_crops else None

    def _image_items(self, rows: np.ndarray, crop: int | None) -> list[tuple]:
        return [(*self._images[row], crop) for row in rows]


class MatchingTask(MemeTask):
    """Oriol's pre-training, which needs no labels: is this text the one from this image?"""

    def __init__(self, network: MemeNetwork, memes: Memes, recipe: MemeRecipe, identity: object) -> None:
        super().__init__(network, memes, recipe, identity)
        assert isinstance(network.head, OriolFusion)
        self._hidden = network.head.hidden
        self.output = nn.Linear(network.head.output.in_features, 1).to(self.device)

    def forward(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"total": self._errors(rows % len(self.classes)).square().mean()}

    def dev_figures(self) -> dict[str, float]:
        rows = self.rows["dev"]
        errors = torch.cat([self._errors(part) for part in np.array_split(rows, -(-len(rows) // 16))])
        accuracy = 100 * float((errors.abs() < 0.5).float().mean())
        return {"accuracy": accuracy, "score": -float(errors.square().mean())}

    def _errors(self, rows: np.ndarray) -> Tensor:
        """Every other text is put beside the image of the meme before it."""
        images = np.where(np.arange(len(rows)) % 2, np.roll(rows, 1), rows)
        outputs = self.output(self._hidden(self.batch(rows, images)))[:, 0].float()
        return outputs - outputs.new_tensor(images == rows)
