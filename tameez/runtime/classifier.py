"""A trained classifier, run without torch."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from pathlib import Path

import numpy as np

from tameez.errors import TameezError
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.devices import check_device
from tameez.runtime.folder import BUNDLED, CONFIG, ModelFolder
from tameez.text.sentences import sentences
from tameez.text.view import SOMEONE, Word, reading

_FEW_PARTS = 4


class Classifier:
    def __init__(
        self,
        path: Path | str | None = None,
        thresholds: Mapping[str, float] | None = None,
        device: str = "cpu",
    ) -> None:
        check_device(device)
        self.folder = ModelFolder(BUNDLED / "classifier" if path is None else path, ClassifierConfig)
        self._config = config = self.folder.config
        self.thresholds = {label.name: label.threshold for label in config.labels}
        for name, threshold in (thresholds or {}).items():
            if name not in self.thresholds:
                raise TameezError(f"There is no label {name!r}. Choose from: {', '.join(self.thresholds)}.")
            if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
                raise TameezError(f"The threshold for {name} is {threshold!r}. Give a number from 0 to 1.")
            self.thresholds[name] = float(threshold)
        self._scale = np.array([label.scale for label in config.labels])
        self._shift = np.array([label.shift for label in config.labels])
        self._tokenizer = self.folder.tokenizer()
        (self._session,) = self.folder.sessions("classifier", device=device)
        # A rewrite asks about the same sentence more than once, and dumps repeat their retweets.
        self._logits = lru_cache(maxsize=4096)(self._window_logits)
        # A config edited by hand should fail now, not at the first long post.
        with self.folder.checking(f"{CONFIG} does not fit the weights"):
            outputs = len(self._window_logits((config.opening_id,) * config.window))
            if outputs != len(config.labels):
                raise ValueError(f"it has {len(config.labels)} labels for {outputs} outputs")

    def post_scores(self, text: str, words: list[Word]) -> dict[str, float]:
        """As `scores`. A long post is read by sentence too, or harmless lines would drown a short threat."""
        ids = self._ids(reading(words))
        logits = self._worst(windows(ids, self._config.window))
        if len(ids) > self._config.window:
            parts = [self._ids(reading(part))[: self._config.window] for part in sentences(text, words)]
            logits = np.maximum(logits, self._worst(parts))
        return self._probabilities(logits)

    def scores(self, normalised: str) -> dict[str, float]:
        """Calibrated probabilities for a normalised text. A long one scores as its worst window."""
        return self._probabilities(self._worst(windows(self._ids(normalised), self._config.window)))

    def flags(self, scores: Mapping[str, float]) -> list[str]:
        return [name for name, threshold in self.thresholds.items() if scores[name] >= threshold]

    def _ids(self, normalised: str) -> list[int]:
        return self._tokenizer.encode(normalised or SOMEONE, add_special_tokens=False).ids

    def _worst(self, parts: list[list[int]]) -> np.ndarray:
        """Among many parts one looks bad by chance, so the more there are, the worse it has to look."""
        logits = np.max([self._logits(tuple(part)) for part in parts], axis=0) * self._scale + self._shift
        return logits - 0.5 * np.log(max(1, len(parts) / _FEW_PARTS))

    def _probabilities(self, logits: np.ndarray) -> dict[str, float]:
        return dict(zip(self.thresholds, (0.5 + 0.5 * np.tanh(logits / 2)).round(4).tolist(), strict=True))

    def _window_logits(self, window: tuple[int, ...]) -> np.ndarray:
        # One window a call: int8 activations are scaled by call, so a batch would sway its members.
        ids = np.array([[self._config.opening_id, *window, self._config.closing_id]], dtype=np.int64)
        return self._session.run(None, {"ids": ids, "mask": np.ones_like(ids)})[0][0]


def windows(ids: list[int], size: int) -> list[list[int]]:
    """Full windows that cover `ids`, and overlap so that no phrase is only ever seen cut in two."""
    last = max(len(ids) - size, 0)
    return [ids[start : start + size] for start in (*range(0, last, size - size // 6), last)]
