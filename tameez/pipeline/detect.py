"""The first step: a batch of posts to their scores, flags and abusive spans."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tameez.runtime.classifier import Classifier, Prediction
from tameez.text.sentences import whole_sentences
from tameez.text.spans import Span
from tameez.text.view import Word

# Friendly sentences dilute a post's score, so for these labels it scores as its worst sentence too.
BY_SENTENCE = ("threat", "sexual")
SUSPECT = 0.03  # a sentence with a word that scores this much is read again, alone
MOST_SUSPECTS = 12  # in one post, the likeliest first


class Detection(NamedTuple):
    scores: dict[str, float]
    flags: list[str]
    spans: list[Span]  # of the labels flagged, in order
    word_scores: np.ndarray | None  # (words, labels), unless there is no token head or the post was cleared


def detect(
    classifier: Classifier, posts: Sequence[tuple[str, list[Word]]], *, quick: bool = True
) -> list[Detection]:
    """Each post is its text and its view. No result depends on the others in the batch."""
    drafts = [_Post(text, words) for text, words in posts]
    for post, prediction in zip(
        drafts, classifier.predict([post.read for post in drafts], quick=quick), strict=True
    ):
        post.prediction = prediction
    parts = [(post, *part) for post in drafts for part in _suspects(post, classifier)]
    predictions = classifier.predict([post.read[where] for post, where, _ in parts], quick=quick)
    for (post, where, labels), prediction in zip(parts, predictions, strict=True):
        post.take_worst(where, labels, prediction)
    return [_detection(post, classifier) for post in drafts]


class _Post:
    """A post as it is read: each distinct sentence once, since saying one again changes nothing."""

    prediction: Prediction

    def __init__(self, text: str, words: list[Word]) -> None:
        self.text, self.words = text, words
        self.read: list[str] = []
        self.places: list[int] = []  # of each word in `read`
        known: dict[tuple[str, ...], slice] = {}
        for sentence in _with_whole_quotations(whole_sentences(text, words)):
            if sentence not in known:
                known[sentence] = slice(len(self.read), len(self.read) + len(sentence))
                self.read += sentence
            self.places += range(known[sentence].start, known[sentence].stop)
        self.sentences = list(known.values())
        self.part_scores: list[tuple[slice, np.ndarray]] = []

    def take_worst(self, where: slice, labels: np.ndarray, part: Prediction) -> None:
        scores, word_scores = self.prediction.scores, self.prediction.word_scores
        is_worse = labels & (part.scores > scores)
        scores[is_worse] = part.scores[is_worse]
        if word_scores is not None and part.word_scores is not None:
            word_scores[where] = np.maximum(word_scores[where], part.word_scores * is_worse)
        self.part_scores.append((where, part.scores))


def _with_whole_quotations(sentences: list[list[Word]]) -> Iterator[tuple[str, ...]]:
    """A quotation stays with the sentence that opens it: alone, a reported threat would read as a threat."""
    texts = [tuple(word.text for word in sentence) for sentence in sentences]
    to_come, joined = sum(each.count('"') for each in texts), tuple[str, ...]()
    is_open = False
    for sentence in texts:
        joined, marks = joined + sentence, sentence.count('"')
        to_come, is_open = to_come - marks, is_open != marks % 2
        if not (is_open and to_come):
            yield joined
            joined = ()


def _suspects(post: _Post, classifier: Classifier) -> list[tuple[slice, np.ndarray]]:
    """The parts to read again, each with a mask of the labels whose score it may raise."""
    scores, word_scores, is_cleared, is_long = post.prediction
    if is_cleared or len(post.sentences) < 2:
        return []
    labels = np.array([is_long or name in BY_SENTENCE for name in classifier.thresholds])
    is_flagged = scores >= np.array(list(classifier.thresholds.values()))
    if word_scores is None:  # the sentences' own scores then serve for spans too
        return [(where, labels) for where in post.sentences] if labels.any() or is_flagged.any() else []
    worst = (word_scores * (labels & ~is_flagged)).max(1)
    suspects = [where for where in post.sentences if worst[where].max() >= SUSPECT]
    parts = sorted(suspects, key=lambda where: -worst[where].max())[:MOST_SUSPECTS]
    # A threat can run over several sentences.
    if len(suspects) > 1 and (run := slice(suspects[0].start, suspects[-1].stop)) != slice(0, len(post.read)):
        parts += [run] * (not is_long)
    return [(where, labels) for where in parts]


def _detection(post: _Post, classifier: Classifier) -> Detection:
    scores = classifier.named(post.prediction.scores)
    flags, word_scores = classifier.flags(scores), post.prediction.word_scores
    spans = [
        span
        for at, label in enumerate(scores)
        if label in flags and post.words
        for span in _spans(post, _abusive_words(post, at, label, classifier)[post.places], label)
    ]
    spans.sort(key=lambda span: (span.start, span.end))
    return Detection(scores, flags, spans, None if word_scores is None else word_scores[post.places])


def _abusive_words(post: _Post, at: int, label: str, classifier: Classifier) -> np.ndarray:
    """Never none. Without a token head, all the words of the worst sentences."""
    if post.prediction.word_scores is not None and classifier.span_threshold is not None:
        scores = post.prediction.word_scores[:, at]
        return scores >= min(classifier.span_threshold, 0.7 * scores.max())
    scores = np.zeros(len(post.read))
    for where, part in post.part_scores:
        scores[where] = part[at]
    return scores >= min(classifier.thresholds[label], scores.max())


def _spans(post: _Post, is_abusive: np.ndarray, label: str) -> Iterator[Span]:
    """Runs of abusive words, which stop at a link or markup."""
    for is_span, group in groupby(zip(is_abusive, post.words, strict=True), lambda pair: pair[0]):
        if is_span:
            first, *rest = (word for _, word in group)
            start, end = first.start, first.end
            for word in rest:
                if post.text[end : word.start].strip(" \xa0"):
                    yield Span(start, end, label)
                    start = word.start
                end = word.end
            yield Span(start, end, label)
