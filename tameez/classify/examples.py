"""Labelled posts as the classifier's tensors."""

import numpy as np
import pandas as pd

from tameez.classify.model import ClassifierNetwork
from tameez.text.spans import Span
from tameez.text.view import Word


class Examples:
    """Each post's first window of ids, with its targets. A target of NaN is masked."""

    def __init__(self, rows: pd.DataFrame, views: list[list[Word]], network: ClassifierNetwork) -> None:
        config = network.config
        self._labels = [label.name for label in config.labels]
        self.targets = rows[self._labels].to_numpy(np.float32)
        self.attributes = rows.reindex(columns=config.attributes).to_numpy(np.float32)
        self.ids: list[list[int]] = []
        self._token_targets: list[np.ndarray | None] = []
        has_spans = network.token_head is not None and "spans" not in self._labels and "spans" in rows
        for words, spans in zip(views, rows["spans"] if has_spans else [None] * len(rows), strict=True):
            ids, owners = network.glosses.aligned_ids([word.text for word in words], network.tokenizer)
            self.ids.append(network.framed(ids))
            marked = self._marked(words, spans) if isinstance(spans, list) and words else None
            self._token_targets.append(None if marked is None else marked[owners[: config.window]])

    @property
    def lengths(self) -> list[int]:
        return [len(ids) for ids in self.ids]

    def token_targets(self, rows: np.ndarray) -> np.ndarray:
        """(rows, longest, labels). Even without spans, no token has a label that its post lacks."""
        shape = (len(rows), max(len(self.ids[row]) for row in rows), len(self._labels))
        targets = np.full(shape, np.nan, np.float32)
        for at, row in enumerate(rows):
            absent = np.where(self.targets[row] == 0, 0.0, np.nan)
            marked = self._token_targets[row]
            known = absent if marked is None else np.where(marked.any(0), marked, absent)
            targets[at, 1 : len(self.ids[row]) - 1] = known
        return targets

    def _marked(self, words: list[Word], spans: list[Span]) -> np.ndarray:
        marked = np.zeros((len(words), len(self._labels)), bool)
        for span in spans:
            marked[:, self._labels.index(span.label)] |= [
                span.overlaps(word.start, word.end) for word in words
            ]
        return marked
