"""A trained classifier, run without torch: texts to probabilities, in batches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tameez.runtime.config import ClassifierConfig
from tameez.runtime.devices import check_device
from tameez.runtime.folder import BUNDLED, CONFIG, ModelFolder
from tameez.runtime.glosses import Glosses
from tameez.runtime.ngrams import NGRAMS, NGramModel
from tameez.runtime.thresholds import checked_thresholds

FIRST_STAGE = "first-stage"
IN_FLOATS = "classifier-floats"  # the graph for a GPU, where ONNX Runtime has no int8 product
_BATCH_TOKENS = {"cpu": 320, "cuda": 8192}  # more would fall out of a processor's cache
_FEW_WINDOWS = 4


class Prediction(NamedTuple):
    scores: np.ndarray  # a probability for each label
    word_scores: np.ndarray | None = None  # (words, labels), from a token head
    is_cleared: bool = False  # by the first stage, whose estimates the scores then are
    is_long: bool = False  # read in several windows


class _Encoded(NamedTuple):
    ids: list[int]
    owners: list[int]  # the word that each token is part of
    words: int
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
        self.span_threshold = config.span_threshold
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
        self._outputs = [output.name for output in self._session.get_outputs()]
        # Quantisation with one scale for a whole call would make a score depend on its batch.
        self._batch_tokens = _BATCH_TOKENS[device] if config.batch_invariant else 0
        # A config edited by hand should fail now, not at the first long post.
        with self.folder.checking(f"{CONFIG} does not fit the weights"):
            outputs = len(self._run([[config.opening_id] * config.window])[0]["logits"])
            if outputs != len(config.labels):
                raise ValueError(f"it has {len(config.labels)} labels for {outputs} outputs")

    def predict(self, texts: Sequence[Sequence[str]], *, quick: bool = True) -> list[Prediction]:
        """Each text is the `text` of its words in the view. With `quick`, the first stage goes first."""
        encoded = list(map(self._encoded, texts))
        cleared = [self._cleared(text) if quick and self.has_first_stage else None for text in encoded]
        rest = self._in_full([text for text, found in zip(encoded, cleared, strict=True) if not found])
        return [found or next(rest) for found in cleared]

    def scores(self, normalised: str, *, quick: bool = False) -> dict[str, float]:
        """The probabilities for one normalised text."""
        return self.named(self.predict([normalised.split()], quick=quick)[0].scores)

    def attributes(self, normalised: str) -> dict[str, float]:
        """The probabilities of the outputs that raise no flag, if the model has any."""
        if not self._config.attributes:
            return {}
        ids, size = self._encoded(normalised.split()).ids, self._config.window
        outputs = self._run([ids[start : start + size] for start in window_starts(len(ids), size)])
        scores = _sigmoid(_worst(np.array([each["attributes"] for each in outputs], float)))
        return dict(zip(self._config.attributes, scores.round(4).tolist(), strict=True))

    def token_count(self, words: Sequence[str]) -> int:
        return len(self._glosses.aligned_ids(words, self._tokenizer)[0])

    def named(self, scores: np.ndarray) -> dict[str, float]:
        return dict(zip(self.thresholds, scores.round(4).tolist(), strict=True))

    def flags(self, scores: Mapping[str, float]) -> list[str]:
        return [name for name, threshold in self.thresholds.items() if scores[name] >= threshold]

    def suspects_harm(self, scores: Mapping[str, float]) -> bool:
        """Whether a label reaches its `doubt`, unless the user has raised its threshold."""
        return any(
            scores[label.name] >= label.doubt
            for label in self._config.labels
            if label.doubt is not None and self.thresholds[label.name] <= label.threshold
        )

    def _encoded(self, words: Sequence[str]) -> _Encoded:
        ngram_logits = self._ngrams.logits(" ".join(words)) if self._ngrams else None
        return _Encoded(*self._glosses.aligned_ids(words, self._tokenizer), len(words), ngram_logits)

    def _cleared(self, text: _Encoded) -> Prediction | None:
        """The first stage's estimate, if it is sure that the full model would raise no flag."""
        stage = self._config.first_stage
        if not stage or text.ngram_logits is None or len(text.ids) > self._config.window:
            return None
        # One text a call: float sums are rounded otherwise in a batch, and this network is small.
        ids = np.array([text.ids], np.int64)
        feed = {"ids": ids, "mask": np.ones_like(ids), "ngrams": text.ngram_logits[None]}
        logits = self._first_stage[0].run(None, feed)[0][0]
        scores = _sigmoid(logits[:-1])
        is_sure = logits[-1] < stage.threshold and not self.flags(self.named(scores))
        return Prediction(scores, is_cleared=True) if is_sure else None

    def _in_full(self, texts: list[_Encoded]) -> Iterator[Prediction]:
        """A long text scores as its worst window."""
        size = self._config.window
        starts = [window_starts(len(text.ids), size) for text in texts]
        windows = [text.ids[at : at + size] for text, each in zip(texts, starts, strict=True) for at in each]
        outputs = iter(self._run(windows))
        for text, each in zip(texts, starts, strict=True):
            by_start = {at: next(outputs) for at in each}
            logits = np.array([output["logits"] for output in by_start.values()], float)
            if text.ngram_logits is not None:
                logits += self._config.ngram_share * (text.ngram_logits - logits)
            scores = _sigmoid(_worst(logits * self._scale + self._shift))
            word_scores = self._word_scores(text, by_start) if "tokens" in self._outputs else None
            yield Prediction(scores, word_scores, is_long=len(each) > 1)

    def _word_scores(self, text: _Encoded, by_start: dict[int, dict[str, np.ndarray]]) -> np.ndarray:
        logits = np.full((max(text.words, 1), len(self.thresholds)), -np.inf)
        for start, output in by_start.items():
            tokens = output["tokens"][1:-1]
            np.maximum.at(logits, np.array(text.owners[start : start + len(tokens)], int), tokens)
        return _sigmoid(logits[: text.words])

    def _run(self, windows: list[list[int]]) -> list[dict[str, np.ndarray]]:
        """The network's outputs by name, for each window."""
        found: list[dict[str, np.ndarray]] = [{}] * len(windows)
        opening, closing = self._config.opening_id, self._config.closing_id
        for rows in _batches(list(map(len, windows)), self._batch_tokens):
            ids = np.array([[opening, *windows[at], closing] for at in rows], np.int64)
            outputs = self._session.run(None, {"ids": ids, "mask": np.ones_like(ids)})
            for at, *values in zip(rows, *outputs, strict=True):
                found[at] = dict(zip(self._outputs, values, strict=True))
        return found


def window_starts(length: int, size: int) -> list[int]:
    """Full windows that cover the tokens, and overlap so that no phrase is only ever seen cut in two."""
    last = max(length - size, 0)
    return [*range(0, last, size - size // 6), last]


def _batches(lengths: list[int], most_tokens: int) -> Iterator[list[int]]:
    """Positions of rows of one length. Padding would change the last bits of a row's result."""
    by_length = defaultdict(list)
    for at, length in enumerate(lengths):
        by_length[length].append(at)
    for length, rows in by_length.items():
        size = max(1, most_tokens // max(length, 1))
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _worst(logits: np.ndarray) -> np.ndarray:
    """Among many windows one looks bad by chance, so the more there are, the worse it has to look."""
    return logits.max(0) - 0.5 * np.log(max(1, len(logits) / _FEW_WINDOWS))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits.astype(float) / 2)
