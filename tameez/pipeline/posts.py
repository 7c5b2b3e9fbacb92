"""A post with what was detected in it, by the classifier and by the user's terms."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tameez.pipeline.detect import Detection, detect
from tameez.pipeline.policy import Decision, decide
from tameez.pipeline.sentence import Sentence
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.text.pieces import is_wordlike
from tameez.text.sentences import sentences
from tameez.text.spans import Span
from tameez.text.view import Word


class Post(NamedTuple):
    text: str
    words: list[Word]
    scores: dict[str, float]
    flags: list[str]
    spans: list[Span]
    word_scores: np.ndarray | None  # (words, labels), from a token head

    @property
    def decision(self) -> Decision:
        # Without a token head a span is a whole sentence, which says nothing of its wording.
        return decide(self.flags, [] if self.word_scores is None else self.spans)


class Detector:
    def __init__(self, classifier: Classifier, terms: Terms) -> None:
        self.classifier, self.terms = classifier, terms
        labels = list(classifier.thresholds)
        self._label_of_terms = "offensive" if "offensive" in labels else labels[0]
        self._score_alone = lru_cache(maxsize=50_000)(self._word_score)

    def posts(self, texts: Iterable[str], *, quick: bool = True) -> list[Post]:
        views = [(text, self.terms.view(text)) for text in texts]
        detections = detect(self.classifier, views, quick=quick)
        return [self._post(*view, found) for view, found in zip(views, detections, strict=True)]

    def token_count(self, text: str) -> int:
        return self.classifier.token_count([word.text for word in self.terms.view(text)])

    def word_scores(self, post: Post, part: slice = slice(None)) -> list[float]:
        """How abusive each word is. A classifier without a token head scores each word alone."""
        if post.word_scores is not None:
            return post.word_scores[part].max(1).tolist()
        return [self._score_alone(word.text) for word in post.words[part]]

    def abusive_sentences(self, post: Post) -> list[Sentence]:
        """The sentences that hold a span."""
        ends = accumulate(map(len, sentences(post.text, post.words)), initial=0)
        return [
            self.sentence(post, slice(start, end))
            for start, end in pairwise(ends)
            if _spans_in(post, post.words[start:end])
        ]

    def sentence(self, post: Post, part: slice) -> Sentence:
        words, scores = post.words[part], self.word_scores(post, part)
        barred = {at for start, end, _ in self.terms.barred(words) for at in range(start, end)}
        scores = [1.0 if at in barred else score for at, score in enumerate(scores)]
        if post.word_scores is None:  # a span is then a whole sentence, so take its worst words
            threshold = 0.7 * max(scores, default=0)
            return Sentence(post.text, words, scores, [score >= threshold for score in scores])
        spans = _spans_in(post, words)
        in_span = [any(span.overlaps(word.start, word.end) for span in spans) for word in words]
        return Sentence(post.text, words, scores, in_span)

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

    def _word_score(self, word: str) -> float:
        scores = self.classifier.scores(word, quick=True) if is_wordlike(word) or not word.isascii() else {}
        return scores.get("offensive", max(scores.values(), default=0.0))


def _spans_in(post: Post, words: list[Word]) -> list[Span]:
    return [span for span in post.spans if words and span.overlaps(words[0].start, words[-1].end)]


def _merged(spans: list[Span]) -> list[Span]:
    """In order, with overlapping spans of one label joined."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.label, span.start)):
        if merged and merged[-1].label == span.label and span.start < merged[-1].end:
            last = merged.pop()
            span = Span(last.start, max(last.end, span.end), span.label)
        merged.append(span)
    return sorted(merged, key=lambda span: (span.start, span.end))
