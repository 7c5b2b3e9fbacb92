"""Every classifier: an encoder that gives a vector for each token, and a head that turns them into logits."""

from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from tameez.classify.capsules import CapsuleHead
from tameez.classify.encoders import WordVectors, blank_encoder
from tameez.classify.first_stage import FirstStageNetwork
from tameez.classify.heads import ConvolutionHead, PooledHead, RecurrentHead
from tameez.runtime.classifier import FIRST_STAGE, IN_FLOATS
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import ModelFolder, write_folder
from tameez.runtime.glosses import Glosses
from tameez.runtime.ngrams import NGRAMS, NGramModel
from tameez.training.export import load_weights, onnx_graph, stored_weights


class ClassifierNetwork(nn.Module):
    def __init__(self, config: ClassifierConfig, tokenizer: Tokenizer, encoder: nn.Module) -> None:
        super().__init__()
        self.config, self.tokenizer, self.encoder = config, tokenizer, encoder
        self.head = _head(config)
        width = config.encoder["hidden_size"]
        self.token_head = nn.Linear(width, len(config.labels)) if config.span_threshold is not None else None
        self.attribute_head = nn.Linear(width, len(config.attributes)) if config.attributes else None
        self.glosses = Glosses()
        self.ngrams: NGramModel | None = None  # blended in at run time, and by no gradient's path
        stage, tokens = config.first_stage, len(self.embeddings.weight)
        self.first_stage = FirstStageNetwork(tokens, stage.size, len(config.labels)) if stage else None

    @property
    def embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()  # type: ignore[operator]

    def encode(self, readings: list[str]) -> list[list[int]]:
        """The ids of each normalised text's first window, between the opening and closing tokens."""
        return [self.framed(self.glosses.token_ids(text, self.tokenizer)) for text in readings]

    def framed(self, ids: list[int]) -> list[int]:
        return [self.config.opening_id, *ids[: self.config.window], self.config.closing_id]

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, time) twice -> logits (batch, labels)."""
        return self.from_vectors(self.embeddings(ids), mask)

    def from_vectors(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """The way in for a normalizer's soft tokens: embeddings (batch, time, size) in place of ids."""
        return self._logits(self._states(vectors, mask), mask)

    def outputs(self, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        """`logits` and, given those heads, logits for `tokens` (batch, time, labels) and `attributes`."""
        states = self._states(self.embeddings(ids), mask)
        found = {"logits": self._logits(states, mask)}
        if self.token_head:
            found["tokens"] = self.token_head(states)
        if self.attribute_head:
            found["attributes"] = (self.attribute_head(states) - 100 * (1 - mask[..., None])).amax(1)
        return found

    def _states(self, vectors: Tensor, mask: Tensor) -> Tensor:
        if isinstance(self.encoder, WordVectors):
            return vectors
        return self.encoder(inputs_embeds=vectors, attention_mask=mask)[0]

    def _logits(self, vectors: Tensor, mask: Tensor) -> Tensor:
        if isinstance(self.head, PooledHead):
            return self.head(vectors, mask)
        # Without [CLS] and [SEP]: shifting the mask by two ends each row before its own [SEP].
        return self.head(vectors[:, 1:-1], mask[:, 2:].to(vectors.dtype))

    def save(self, folder: Path, quantise: bool = False) -> None:
        self.cpu().eval()
        weights = stored_weights(self, quantise)
        ids = torch.full((2, 7), self.config.closing_id)
        mask = torch.tensor([[1] * 7, [1] * 4 + [0] * 3])
        axes = {0: "batch", 1: "time"}
        inputs = {"ids": (ids, axes), "mask": (mask, axes)}
        names = list(self.outputs(ids, mask))
        files = {"classifier.onnx": onnx_graph(self, "outputs", inputs, names, weights, per_token=True)}
        if quantise:
            files[f"{IN_FLOATS}.onnx"] = onnx_graph(self, "outputs", inputs, names, weights, in_floats=True)
        self.config.batch_invariant = True
        if self.ngrams:
            files[NGRAMS] = self.ngrams.to_bytes()
        if self.first_stage:
            inputs["ngrams"] = (torch.zeros(2, len(self.config.labels)), {0: "batch"})
            files[f"{FIRST_STAGE}.onnx"] = onnx_graph(
                self, "first_stage", inputs, ["logits"], weights, in_floats=True
            )
        write_folder(folder, self.config, self.tokenizer, weights, files | self.glosses.as_files())

    @classmethod
    def load(cls, path: Path | str) -> "ClassifierNetwork":
        folder = ModelFolder(path, ClassifierConfig)
        network = cls(folder.config, folder.tokenizer(), blank_encoder(folder.config.encoder))
        load_weights(network, folder.weights())
        network.glosses = Glosses.of(folder)
        if folder.config.ngram_share:
            network.ngrams = NGramModel.from_bytes(folder.read(NGRAMS))
        return network.eval()


def _head(config: ClassifierConfig) -> nn.Module:
    width, size, labels = config.encoder["hidden_size"], config.head_size, len(config.labels)
    match config.head:
        case "capsule":
            return CapsuleHead(width, size, labels, config.routing_rounds)
        case "pooled":
            return PooledHead(width, labels)
        case "cnn":
            return ConvolutionHead(width, size, labels)
        case cell:
            return RecurrentHead(cell, width, size, labels)
