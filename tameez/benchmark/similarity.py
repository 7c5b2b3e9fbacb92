"""A sentence encoder as the judge of meaning."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import nn
from transformers.utils import cached_file

from tameez.classify.encoders import from_hub
from tameez.errors import TameezError
from tameez.training.batching import sorted_batches

_POOLINGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}
_ACTIVATIONS = {"Tanh": nn.Tanh, "Identity": nn.Identity}


class SentenceSimilarity:
    """The cosine of mean-pooled token vectors. Each text is embedded once.

    With `as_published`, the model's sentence-transformers files set the pooling, the dense layers and the
    length limit. LaBSE needs that: it passes its [CLS] vector through a dense layer.
    """

    def __init__(self, name: str, *, as_published: bool = False) -> None:
        self._name = name
        self._tokenizer, self._model = from_hub(name, "similarity judge")
        self._longest = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings)
        self._pooling, self._dense = "mean", nn.Sequential()
        self._vectors: dict[str, np.ndarray] = {}
        if as_published:
            self._read_modules()

    @torch.no_grad()
    def __call__(self, texts: list[str], others: list[str]) -> np.ndarray:
        new = sorted({*texts, *others} - self._vectors.keys())
        for rows in sorted_batches([len(text) for text in new]):
            chunk = [new[row] for row in rows]
            batch = self._tokenizer(
                chunk, padding=True, truncation=True, max_length=self._longest, return_tensors="pt"
            )
            tokens, mask = self._model(**batch)[0], batch["attention_mask"][..., None]
            pooled = tokens[:, 0] if self._pooling == "cls" else (tokens * mask).sum(1) / mask.sum(1)
            self._vectors.update(
                zip(chunk, nn.functional.normalize(self._dense(pooled)).numpy(), strict=True)
            )
        return np.array([self._vectors[a] @ self._vectors[b] for a, b in zip(texts, others, strict=True)])

    def _read_modules(self) -> None:
        limit = (self._json("sentence_bert_config.json") or {}).get("max_seq_length")
        self._longest = min(self._longest, limit or self._longest)
        for module in self._json("modules.json") or ():
            kind = module["type"].rpartition(".")[2]
            if kind in ("Transformer", "Normalize"):
                continue
            config = self._json(f"{module['path']}/config.json") or {}
            if kind == "Pooling":
                self._pooling = self._pooling_of(config)
            elif kind == "Dense":
                self._dense.extend(self._dense_layers(module["path"], config))
            else:
                raise self._unsupported(f"a {kind} module")

    def _pooling_of(self, config: dict[str, Any]) -> str:
        modes = [
            value if key == "pooling_mode" else _POOLINGS.get(key, key)
            for key, value in config.items()
            if key.startswith("pooling_mode") and value
        ]
        if modes not in (["cls"], ["mean"]):
            raise self._unsupported("pooling other than by [CLS] or the mean")
        return modes[0]

    def _dense_layers(self, folder: str, config: dict[str, Any]) -> list[nn.Module]:
        activation = _ACTIVATIONS.get(config.get("activation_function", "").rpartition(".")[2])
        if not activation or not (file := self._file(f"{folder}/model.safetensors")):
            raise self._unsupported("a dense layer without safetensors weights, or with a rare activation")
        linear = nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
        nn.ModuleDict({"linear": linear}).load_state_dict(safetensors.torch.load_file(file))
        return [linear, activation()]

    def _json(self, name: str) -> Any:
        return json.loads(Path(file).read_bytes()) if (file := self._file(name)) else None

    def _file(self, name: str) -> str | None:
        if (folder := Path(self._name)).exists():
            return str(folder / name) if (folder / name).is_file() else None
        repository, _, revision = self._name.partition("@")
        try:
            return cached_file(
                repository, name, revision=revision or "main", _raise_exceptions_for_missing_entries=False
            )
        except OSError as error:
            raise TameezError(f"Cannot load {name} of {self._name}. Check the network.") from error

    def _unsupported(self, part: str) -> TameezError:
        return TameezError(
            f"{self._name} has {part}, which tameez cannot run. Name another similarity judge."
        )
