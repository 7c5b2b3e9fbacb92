"""The frozen encoders' features for each meme, computed once and cached on disk."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from tameez.multimodal.cache import Cache, digest
from tameez.multimodal.images import image_bytes, picture
from tameez.multimodal.inputs import padded_ids, pixels
from tameez.multimodal.models.image_encoder import ImageEncoder
from tameez.multimodal.models.text_encoder import TextEncoder

_BYTES_IN_MEMORY = 1_000_000_000  # the rest is read from disk for each batch


class Features(ABC):
    """An encoder's outputs for items, each known by a key. Where its top learns, the base's are kept."""

    batch_size: int

    def __init__(self, encoder: TextEncoder | ImageEncoder, settings: object) -> None:
        self._encoder = encoder
        top = {id(weight) for weight in encoder.top_layers().state_dict(keep_vars=True).values()}
        self._top_is_trainable = any(weight.requires_grad for weight in encoder.parameters())
        weights = [each for each in encoder.state_dict(keep_vars=True).values() if id(each) not in top]
        checksum = hashlib.sha256()
        self._base_cache = Cache("base", [settings, _add(checksum, weights)])
        # Base and top go into one checksum, so that it is the same wherever an encoder is split.
        whole = _add(checksum, list(encoder.top_layers().state_dict().values()))
        self._cache = self._base_cache if self._top_is_trainable else Cache("features", [settings, whole])
        self._in_memory: dict[str, Tensor] = {}
        self._free_bytes = _BYTES_IN_MEMORY

    def __call__(self, items: Sequence) -> Tensor:
        states = self._stacked(self._cached(items), items)
        return self._top(states, items) if self._top_is_trainable else states

    def prepare(self, items: Sequence, label: str) -> None:
        """Work out what is missing now, where progress can be shown and like lengths go together."""
        missing = {self._key(item): item for item in items if not self._cache.has(self._key(item))}
        ordered = sorted(missing.values(), key=len)
        with tqdm(desc=label, total=len(ordered), disable=None if ordered else True, leave=False) as bar:
            for start in range(0, len(ordered), self.batch_size):
                bar.update(len(self._cached(ordered[start : start + self.batch_size])))

    @abstractmethod
    def _key(self, item: Sequence) -> str: ...

    @abstractmethod
    def _base(self, items: Sequence) -> Tensor: ...

    @abstractmethod
    def _top(self, states: Tensor, items: Sequence) -> Tensor: ...

    @abstractmethod
    def _unbatched(self, batch: Tensor, items: Sequence) -> list[Tensor]: ...

    @abstractmethod
    def _stacked(self, each: list[Tensor], items: Sequence) -> Tensor: ...

    @property
    def _device(self) -> torch.device:
        return next(self._encoder.parameters()).device

    def _cached(self, items: Sequence) -> list[Tensor]:
        keys = list(map(self._key, items))
        found = {key: self._in_memory.get(key) for key in keys}
        found |= {key: _read(self._cache, key) for key, value in found.items() if value is None}
        missing = {key: item for key, item in zip(keys, items, strict=True) if found[key] is None}
        if missing:
            for key, value in zip(missing, self._computed(list(missing.values())), strict=True):
                found[key] = value.cpu().contiguous().clone()
                _write(self._cache, key, value)
        kept = {key: value for key, value in found.items() if value is not None}
        for key, value in kept.items():
            if key not in self._in_memory and value.nbytes <= self._free_bytes:
                self._in_memory[key] = value
                self._free_bytes -= value.nbytes
        return [kept[key] for key in keys]

    @torch.no_grad()
    def _computed(self, items: Sequence) -> list[Tensor]:
        with torch.autocast(self._device.type, enabled=False):  # a cache must not depend on a run's precision
            if self._top_is_trainable:
                return self._unbatched(self._base(items), items)
            # A run that fine-tunes has left the base's outputs, which are most of the work.
            bases = [base for item in items if (base := _read(self._base_cache, self._key(item))) is not None]
            states = self._stacked(bases, items) if len(bases) == len(items) else self._base(items)
            return self._unbatched(self._top(states, items), items)


class TextFeatures(Features):
    """An item is a list of token ids."""

    batch_size = 32

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__(encoder, [encoder.model.config.model_type, encoder.pooled])
        self._text = encoder

    def _key(self, item: Sequence) -> str:
        return digest(repr(item).encode())

    def _base(self, items: Sequence) -> Tensor:
        return self._text.base(*self._padded(items))

    def _top(self, states: Tensor, items: Sequence) -> Tensor:
        return self._text.top(states, self._padded(items)[1])

    def _unbatched(self, batch: Tensor, items: Sequence) -> list[Tensor]:
        return [row[: len(ids)] if row.ndim == 2 else row for row, ids in zip(batch, items, strict=True)]

    def _stacked(self, each: list[Tensor], items: Sequence) -> Tensor:
        batch = pad_sequence(each, batch_first=True).to(self._device)
        return pad(batch, (0, 0, 0, max(0, 3 - batch.shape[1]))) if batch.ndim == 3 else batch

    def _padded(self, items: Sequence) -> list[Tensor]:
        return [torch.from_numpy(part).to(self._device) for part in padded_ids(list(items))]


class ImageFeatures(Features):
    """An item is a path, its file's checksum, and the number of a random crop or None."""

    batch_size = 8

    def __init__(self, encoder: ImageEncoder) -> None:
        super().__init__(encoder, encoder.input)
        self._image = encoder

    def _key(self, item: Sequence) -> str:
        return f"{item[1]}-{item[2]}"

    def _base(self, items: Sequence) -> Tensor:
        squares = [
            pixels(
                picture(image_bytes(path)),
                self._image.input,
                None if crop is None else int(checksum[:12], 16) + crop,
            )
            for path, checksum, crop in items
        ]
        batch = torch.from_numpy(np.stack(squares)).contiguous(memory_format=torch.channels_last)
        return self._image.base(batch.to(self._device))

    def _top(self, states: Tensor, items: Sequence) -> Tensor:
        return self._image.top(states)

    def _unbatched(self, batch: Tensor, items: Sequence) -> list[Tensor]:
        return list(batch)

    def _stacked(self, each: list[Tensor], items: Sequence) -> Tensor:
        return torch.stack(each).to(self._device)


def _add(checksum: "hashlib._Hash", weights: list[Tensor]) -> str:
    for weight in weights:
        checksum.update(weight.detach().cpu().contiguous().reshape(-1).numpy().data)
    return checksum.hexdigest()


def _read(cache: Cache, key: str) -> Tensor | None:
    with suppress(ValueError, EOFError):  # a missing or damaged entry is computed again
        return torch.from_numpy(np.load(io.BytesIO(cache.get(key) or b""), allow_pickle=False))
    return None


def _write(cache: Cache, key: str, value: Tensor) -> None:
    file = io.BytesIO()
    np.save(file, value.cpu().contiguous().numpy())
    cache.put(key, file.getvalue())
