"""Every model of memes: up to two encoders, and a head that fuses what they give."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from tameez.multimodal.config import GRAPH, MemeConfig
from tameez.multimodal.models.image_encoder import ImageEncoder
from tameez.multimodal.models.text_encoder import TextEncoder
from tameez.runtime.folder import write_folder
from tameez.runtime.glosses import Glosses
from tameez.training.export import onnx_graph, stored_weights


class Batch(NamedTuple):
    ids: Tensor  # (batch, time)
    mask: Tensor  # (batch, time)
    keywords: Tensor  # (batch, keywords)
    text: Tensor | None  # what each encoder gave, if there is one
    image: Tensor | None


class Fusion(nn.Module, ABC):
    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """Outputs (batch, any), which the other two methods interpret."""

    @abstractmethod
    def probabilities(self, outputs: Tensor) -> Tensor:
        """(batch, classes), each row summing to 1."""

    @abstractmethod
    def losses(self, outputs: Tensor, classes: Tensor) -> Tensor:
        """(batch,) against the right classes."""


class MemeNetwork(nn.Module):
    def __init__(
        self,
        config: MemeConfig,
        tokenizer: Tokenizer,
        glosses: Glosses,
        text: TextEncoder | None,
        image: ImageEncoder | None,
        head: Fusion,
    ) -> None:
        super().__init__()
        self.config, self.tokenizer, self.glosses = config, tokenizer, glosses
        self.text, self.image, self.head = text, image, head
        self.set_trainable(False)
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """The encoders never drop out or update batch statistics, or their features could not be kept."""
        super().train(False)
        self.head.train(mode)
        return self

    def set_trainable(self, tops: bool) -> None:
        for encoder in (self.text, self.image):
            if encoder is not None:
                encoder.requires_grad_(False).top_layers().requires_grad_(tops)

    def forward(self, ids: Tensor, mask: Tensor, keywords: Tensor, pixels: Tensor) -> Tensor:
        """The whole way, to probabilities (batch, classes). Training starts from cached features instead."""
        text = self.text.top(self.text.base(ids, mask), mask) if self.text else None
        image = self.image.top(self.image.base(pixels)) if self.image else None
        return self.head.probabilities(self.head(Batch(ids, mask, keywords, text, image)))

    def save(self, folder: Path) -> None:
        self.cpu().eval()
        weights = stored_weights(self, quantise=False)
        text, side = self.config.text, self.config.image.size if self.config.image else 1
        inputs = {
            "ids": (torch.full((1, 7), text.closing_id if text else 0), {1: "time"}),
            "mask": (torch.tensor([[1] * 6 + [0]]), {1: "time"}),
            "keywords": (torch.zeros(1, len(text.keywords) if text else 0), {}),
            "pixels": (torch.zeros(1, 3, side, side), {}),
        }
        graph = onnx_graph(self, "forward", inputs, ["probabilities"], weights)
        files = {f"{GRAPH}.onnx": graph} | self.glosses.as_files()
        write_folder(folder, self.config, self.tokenizer, weights, files)
