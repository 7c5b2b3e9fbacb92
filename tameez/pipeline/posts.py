"""A post with what was detected in it, by the classifier and by the user's terms."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tameez.pipeline.detect import Detection, detect
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.text.spans import Span
from tameez.text.view import Word


class Post(NamedTuple):
    text: str
    words: list[Word]
    scores: dict[str, float]
    flags: list[str]
    spans: list[Span]
    word_scores: np.ndarray | None  # (words, labels), from a token head


class Detector:
    def __init__(self, classifier: Classifier, terms: Terms) -> None:
        self.classifier, self.terms = classifier, terms
        labels = list(classifier.thresholds)
        self._label_of_terms = "offensive" if "offensive" in labels else labels[0]

    def posts(self, texts: Iterable[str], *, quick: bool = True) -> list[Post]:
        views = [(text, self.terms.view(text)) for text in texts]
        detections = detect(self.classifier, views, quick=quick)
        return [self._post(*view, found) for view, found in zip(views, detections, strict=True)]

    def _post(self, text: str, words: list[Word], found: Detection) -> Post:
        post = Post(text, words, *found)
        if not (barred := self.terms.barred(words)):
            return post
        label = self._label_of_terms
        scores = post.scores | {label: 1.0}
        spans = [Span(words[start].start, words[end - 1].end, label) for start, end, _ in barred]
        return post._replace(
            scores=scores, flags=self.classifier.flags(scores), spans=_merged([*post.spans, *spans])
        )


def _merged(spans: list[Span]) -> list[Span]:
    """In order, with overlapping spans of one label joined."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.label, span.start)):
        if merged and merged[-1].label == span.label and span.start < merged[-1].end:
            last = merged.pop()
            span = Span(last.start, max(last.end, span.end), span.label)
        merged.append(span)
    return sorted(merged, key=lambda span: (span.start, span.end))
