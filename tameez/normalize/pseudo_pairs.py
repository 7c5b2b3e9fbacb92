"""Pairs made from labelled posts alone, for the denoising loss.

Without them a model that can copy learns only that, since the classifier's gradient is too weak to move it.
A rude post is paired with its edited form, if the classifier passes that. A civil post is paired with its
back-translation: one of those edits undone, so that the side to be written is a person's own words.
"""

import logging
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.editing import EDGE, Edit, Editor, Sentence, edited
from tameez.normalize.examples import Examples
from tameez.normalize.markers import rudeness_of
from tameez.runtime.normalizer import CIVIL, RUDE, joined_tokens

_REVERSED = 0.2  # of rude posts' pairs, so that the cycle has a way back
_LEAST_SCORE = -0.5  # of an edit; one under it most often leaves a broken sentence
_SMOOTHING = 3  # uses of a context
_MOST_POSTS = 30_000  # of each style, to edit and to model; all civil posts are still back-translated
_FEWEST_SHARE = 0.05  # of rude posts with a pseudo-pair
_logger = logging.getLogger(__name__)


class Pair(NamedTuple):
    source: list[int]
    target: list[int]
    style: int  # the target's


class PseudoPairs:
    def __init__(
        self, posts: Examples, dev: Sequence[tuple[int, ...]], classifier: ClassifierNetwork
    ) -> None:
        """`dev` has rude posts, which teach nothing. Those that can be rewritten are in `dev_rewrites`."""
        self._posts, self._tokenizer, self._end_id = posts, classifier.tokenizer, classifier.config.closing_id
        rows, civil_rows = (_sample(posts, style) for style in (RUDE, CIVIL))
        _logger.info("Making pseudo-pairs from %d rude posts.", len(rows))
        rude, civil = ([self._sentence(posts.sources[row]) for row in each] for each in (rows, civil_rows))
        sentences = [*rude, *map(self._sentence, dev)]
        edits = Editor(rude, civil, classifier).edits(sentences)
        rewrites = {
            at: ids
            for at, (sentence, each) in enumerate(zip(sentences, edits, strict=True))
            if each and min(edit.score for edit in each) >= _LEAST_SCORE
            if len(ids := self._ids(edited(sentence, each))) > 1
        }
        logits = rudeness_of(classifier, [*rewrites.values()])
        rewrites = {at: ids for (at, ids), logit in zip(rewrites.items(), logits, strict=True) if logit < 0}
        passed = [at for at in rewrites if at < len(rude)]
        self.rewrites = {rows[at]: rewrites[at] for at in passed}
        self.dev_rewrites = {dev[at - len(rude)]: [rewrites[at]] for at in rewrites if at >= len(rude)}
        if len(passed) < _FEWEST_SHARE * len(rude):
            warnings.warn(
                f"Only {len(passed):,} of {len(rude):,} rude posts become civil by changing rude words, "
                "so the normalizer has little to learn from. Add posts of both classes, or rewrite pairs.",
                stacklevel=4,
            )
        self._undoings: dict[Sentence, list[Sentence]] = defaultdict(list)
        for at in passed:
            for context, rude_words in (each for edit in edits[at] for each in _contexts(rude[at], edit)):
                self._undoings[context].append(rude_words)
        self._uses = Counter(context for each in civil for _, context in self._matches(each))

    def drawn(self, row: int) -> Pair:
        """Draws from torch's generator, which the training loop seeds for each step."""
        post, style = self._posts.sources[row], self._posts.styles[row]
        if style == CIVIL:
            return Pair(self._ids(self._back_translated(self._sentence(post))), post, CIVIL)
        if row not in self.rewrites:
            return Pair(post, post, RUDE)
        is_reversed = torch.rand(()) < _REVERSED
        return Pair(self.rewrites[row], post, RUDE) if is_reversed else Pair(post, self.rewrites[row], CIVIL)

    def _back_translated(self, sentence: Sentence) -> Sentence:
        if not (matches := list(self._matches(sentence))):
            return sentence
        odds = [len(self._undoings[context]) / (self._uses[context] + _SMOOTHING) for _, context in matches]
        start, context = matches[int(torch.multinomial(torch.tensor(odds), 1))]
        rude_words = self._undoings[context][int(torch.randint(len(self._undoings[context]), ()))]
        return sentence[:start] + rude_words + sentence[start + len(context) :]

    def _matches(self, sentence: Sentence) -> Iterator[tuple[int, Sentence]]:
        for start in range(len(sentence) - 1):
            if (context := sentence[start : start + 2]) in self._undoings:
                yield start, context

    def _sentence(self, ids: Sequence[int]) -> Sentence:
        return (EDGE, *(word for word, _ in joined_tokens(self._tokenizer, ids[:-1])), EDGE)

    def _ids(self, sentence: Sentence) -> list[int]:
        return [*(token for word in sentence for token in word), self._end_id]


def _sample(posts: Examples, style: int) -> list[int]:
    rows = [row for row, each in enumerate(posts.styles) if each == style]
    return sorted(random.Random(0).sample(rows, min(len(rows), _MOST_POSTS)))


def _contexts(sentence: Sentence, edit: Edit) -> list[tuple[Sentence, Sentence]]:
    """Two words of the edited sentence, and what they were before."""
    left, right = sentence[edit.start - 1 : edit.start], sentence[edit.end : edit.end + 1]
    removed = sentence[edit.start : edit.end]
    if not edit.words:
        return [(left + right, left + removed + right)]
    return [(left + edit.words, left + removed), (edit.words + right, removed + right)]
