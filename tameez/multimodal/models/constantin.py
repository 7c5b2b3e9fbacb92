"""Constantin's model: word2vec, attention and two Bi-LSTMs, beside a ResNet, into dense layers."""

from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, one_hot

from tameez.classify.encoders import Encoder
from tameez.classify.word_vectors import word_vector_encoder
from tameez.errors import TameezError
from tameez.multimodal.inputs import lemmas
from tameez.multimodal.models.network import Batch, Fusion
from tameez.training.recurrent import Recurrent

TEXT_SIZE = 64
# The paper adds a list of slang that it does not print. This one is model-written.
_SLANG = "u ur r im dont cant lol lmao omg btw idk tbh pls plz ya yo gonna wanna meme memes".split()
STOP_WORDS = tuple(sorted({*ENGLISH_STOP_WORDS, *_SLANG}))


class WordBranch(nn.Module):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        size = table.embedding_dim
        self.table = table
        self.attention = nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 1, bias=False))
        self.first = Recurrent("lstm", size, size)
        self.second = Recurrent("lstm", 2 * size, size)
        self.output = nn.Linear(2 * size, TEXT_SIZE)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, time) twice -> (batch, TEXT_SIZE)."""
        words, shown = self.table(ids), mask[..., None].float()
        # The LSTMs need a sequence, so attention weighs the words, by 1 on average, and sums nothing.
        weights = (self.attention(words) + (shown - 1) * 1e9).softmax(1) * shown.sum(1, keepdim=True)
        return self.output(self.second(self.first(words * weights, mask)[0], mask)[1])


class ConstantinFusion(Fusion):
    def __init__(
        self, words: WordBranch | None, image_size: int, layers: int, size: int, classes: int
    ) -> None:
        super().__init__()
        self.words = words
        sizes = [image_size + (TEXT_SIZE if words else 0), *[size] * layers]
        dense = [nn.Linear(*pair) for pair in pairwise(sizes)]
        for layer in dense:  # under torch's default, the signal dies out before the ninth layer
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        self.layers = nn.Sequential(*(part for layer in dense for part in (layer, nn.ReLU())))
        self.output = nn.Linear(size, classes)

    def forward(self, batch: Batch) -> Tensor:
        text = self.words(batch.ids, batch.mask) if self.words else None
        parts = [part for part in (text, batch.image) if part is not None]
        return self.output(self.layers(torch.cat(parts, -1)))

    def probabilities(self, outputs: Tensor) -> Tensor:
        return logsigmoid(outputs).softmax(-1)

    def losses(self, outputs: Tensor, classes: Tensor) -> Tensor:
        targets = one_hot(classes, outputs.shape[1]).float()
        return binary_cross_entropy_with_logits(outputs, targets, reduction="none").sum(-1)


def word2vec_encoder(file: str, texts: list[str], seed: int) -> Encoder:
    """The vectors in `file`, or else skip-gram vectors learnt from the cleaned texts."""
    sentences = [lemmas(text, STOP_WORDS) for text in texts]
    readings = list(map(" ".join, sentences))
    if file:
        return word_vector_encoder(file, readings)
    model = Word2Vec(vector_size=100, min_count=2, sg=1, epochs=10, seed=seed, workers=1)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise TameezError("Too few words recur in these memes to learn word2vec from. Give --word-vectors.")
    model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    with TemporaryDirectory() as folder:
        model.wv.save_word2vec_format(str(Path(folder, "vectors.txt")))
        return word_vector_encoder(str(Path(folder, "vectors.txt")), readings)
