"""A trained classifier, run without torch."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tameez.runtime.config import ClassifierConfig
from tameez.runtime.devices import check_device
from tameez.runtime.folder import BUNDLED, CONFIG, ModelFolder
from tameez.runtime.glosses import Glosses
from tameez.runtime.ngrams import NGRAMS, NGramModel
from tameez.runtime.thresholds import checked_thresholds
from tameez.text.sentences import sentences
from tameez.text.view import Word, reading

FIRST_STAGE = "first-stage"
IN_FLOATS = "classifier-floats"  # the graph for a GPU, where ONNX Runtime has no int8 product
_FEW_PARTS = 4


class _Encoded(NamedTuple):
    """A text as both stages take it."""

    ids: list[int]
    ngram_logits: np.ndarray | None


class Classifier:
    def __init__(
        self,
        path: Path | str | None = None,
        thresholds: Mapping[str, float] | None = None,
        device: str = "cpu",
        first_stage: bool = True,
    ) -> None:
        check_device(device)
        self.folder = ModelFolder(BUNDLED / "classifier" if path is None else path, ClassifierConfig)
        self._config = config = self.folder.config
        self.thresholds = {label.name: label.threshold for label in config.labels}
        self.thresholds |= checked_thresholds(thresholds, self.thresholds)
        self._scale = np.array([label.scale for label in config.labels])
        self._shift = np.array([label.shift for label in config.labels])
        self._tokenizer, self._glosses = self.folder.tokenizer(), Glosses.of(self.folder)
        self._ngrams = None
        if config.ngram_share:
            with self.folder.checking(f"{NGRAMS} cannot be read"):
                self._ngrams = NGramModel.from_bytes(self.folder.read(NGRAMS))
        # The first stage was tuned to keep the flags of the model's own thresholds, not those of lower ones.
        is_tuned = all(self.thresholds[label.name] >= label.threshold for label in config.labels)
        self.has_first_stage = bool(first_stage and config.first_stage and is_tuned)
        graph = IN_FLOATS if device == "cuda" and f"{IN_FLOATS}.onnx" in config.checksums else "classifier"
        graphs = (graph, FIRST_STAGE) if self.has_first_stage else (graph,)
        self._session, *self._first_stage = self.folder.sessions(
            *graphs, on_gpu=graph if device == "cuda" else None
        )
        # A rewrite asks about the same sentence more than once, and a retweet reads as its original does.
        self._logits = lru_cache(maxsize=4096)(self._window_logits)
        # A config edited by hand should fail now, not at the first long post.
        with self.folder.checking(f"{CONFIG} does not fit the weights"):
            outputs = len(self._window_logits((config.opening_id,) * config.window))
            if outputs != len(config.labels):
                raise ValueError(f"it has {len(config.labels)} labels for {outputs} outputs")

    def post_scores(self, text: str, words: list[Word], *, quick: bool = True) -> dict[str, float]:
        """As `scores`. A long post is read by sentence too, or harmless lines would drown a short threat."""
        post, window = self._encoded(reading(words)), self._config.window
        if quick and (cleared := self._cleared(post)):
            return cleared
        logits = _worst(self._by_window(post))
        if len(post.ids) > window:
            parts = (self._encoded(reading(part)) for part in sentences(text, words))
            found = [self._by_window(part._replace(ids=part.ids[:window])) for part in parts]
            logits = np.maximum(logits, _worst(np.concatenate(found)))
        return self._probabilities(logits)

    def scores(self, normalised: str) -> dict[str, float]:
        """The full model's probabilities for a normalised text. A long one scores as its worst window."""
        return self._full_scores(self._encoded(normalised))

    def quick_scores(self, normalised: str) -> dict[str, float]:
        """As `scores`, or the first stage's where it clears the text."""
        text = self._encoded(normalised)
        return self._cleared(text) or self._full_scores(text)

    def flags(self, scores: Mapping[str, float]) -> list[str]:
        return [name for name, threshold in self.thresholds.items() if scores[name] >= threshold]

    def _encoded(self, normalised: str) -> _Encoded:
        ngram_logits = self._ngrams.logits(normalised) if self._ngrams else None
        return _Encoded(self._glosses.token_ids(normalised, self._tokenizer), ngram_logits)

    def _full_scores(self, text: _Encoded) -> dict[str, float]:
        return self._probabilities(_worst(self._by_window(text)))

    def _cleared(self, text: _Encoded) -> dict[str, float] | None:
        """The first stage's scores, if it is sure that the full model would raise no flag."""
        stage, (ids, ngram_logits) = self._config.first_stage, text
        if not (self._first_stage and stage) or ngram_logits is None or len(ids) > self._config.window:
            return None
        tokens = np.array([ids], dtype=np.int64)
        feed = {"ids": tokens, "mask": np.ones_like(tokens), "ngrams": ngram_logits[None]}
        logits = self._first_stage[0].run(None, feed)[0][0]
        if logits[-1] >= stage.bar:
            return None
        scores = self._probabilities(logits[:-1].astype(float))
        return None if self.flags(scores) else scores

    def _by_window(self, text: _Encoded) -> np.ndarray:
        """Calibrated logits (windows, labels)."""
        logits = np.array([self._logits(tuple(ids)) for ids in windows(text.ids, self._config.window)])
        if text.ngram_logits is not None:
            logits += self._config.ngram_share * (text.ngram_logits - logits)
        return logits * self._scale + self._shift

    def _probabilities(self, logits: np.ndarray) -> dict[str, float]:
        return dict(zip(self.thresholds, (0.5 + 0.5 * np.tanh(logits / 2)).round(4).tolist(), strict=True))

    def _window_logits(self, window: tuple[int, ...]) -> np.ndarray:
        # One window a call: int8 activations are scaled by call, so a batch would sway its members.
        ids = np.array([[self._config.opening_id, *window, self._config.closing_id]], dtype=np.int64)
        return self._session.run(None, {"ids": ids, "mask": np.ones_like(ids)})[0][0]


def _worst(logits: np.ndarray) -> np.ndarray:
    """Among many parts one looks bad by chance, so the more there are, the worse it has to look."""
    return logits.max(0) - 0.5 * np.log(max(1, len(logits) / _FEW_PARTS))


def windows(ids: list[int], size: int) -> list[list[int]]:
    """Full windows that cover `ids`, and overlap so that no phrase is only ever seen cut in two."""
    last = max(len(ids) - size, 0)
    return [ids[start : start + size] for start in (*range(0, last, size - size // 6), last)]
