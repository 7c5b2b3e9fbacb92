"""The fifth step: each sentence's best candidate, by the probability that it is fit to publish."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tameez.pipeline.features import features_of, residue
from tameez.pipeline.posts import Detector
from tameez.pipeline.sentence import Candidate, Sentence
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.ranker import Features, Ranker

MOST_CLASSIFIED = 4  # of one sentence's candidates
LEAST_GAIN = 0.05  # in probability, for which it is worth classifying one more
BROKEN = 0.25  # the probability of a missing word, where one was deleted


class Ranked(NamedTuple):
    probability: float
    candidate: Candidate


class _Waiting(NamedTuple):
    upper_bound: float
    candidate: Candidate
    features: Features


class Scorer:
    """Asks the normalizer and the classifier about candidates, for the ranker."""

    def __init__(self, normalizer: Normalizer, detector: Detector) -> None:
        self._normalizer, self._detector = normalizer, detector

    def features(self, sentence: Sentence, candidates: Sequence[Candidate]) -> list[Features]:
        return features_of(sentence, candidates, self._normalizer, self._fluency) if candidates else []

    def residues(self, candidates: Sequence[Candidate]) -> list[tuple[bool, list[float]]]:
        """Whether each candidate is flagged, and the abuse that the classifier finds in it."""
        posts = self._detector.posts((candidate.text for candidate in candidates), quick=False)
        return [
            (bool(post.flags), residue(max(post.scores.values()), self._detector.word_scores(post)))
            if post.words
            else (False, residue(0, []))
            for post in posts
        ]

    @cached_property
    def _fluency(self) -> Normalizer:
        return self._normalizer if self._normalizer.folder.config.judges_fluency else Normalizer()


class Ranking:
    """With `keeps_order`, the ranker only vetoes, and the proposer's first acceptable candidate is best."""

    def __init__(self, ranker: Ranker, scorer: Scorer, keeps_order: bool = False) -> None:
        self.ranker, self._scorer, self.keeps_order = ranker, scorer, keeps_order

    def best(self, candidates: Mapping[Sentence, Sequence[Candidate]]) -> dict[Sentence, Ranked]:
        """Of those that the classifier does not flag and that reach the threshold.

        Classifying costs the most, so it goes in rounds, best first, until no other candidate could win.
        """
        queues = {sentence: self._queue(sentence, each) for sentence, each in candidates.items()}
        best: dict[Sentence, Ranked] = {}
        for turn in range(MOST_CLASSIFIED):
            heads = [queue[turn] for queue in queues.values() if turn < len(queue)]
            heads = [head for head in heads if self._could_win(head, best.get(head.candidate.sentence))]
            residues = self._scorer.residues([head.candidate for head in heads])
            for (_, candidate, features), (is_flagged, left) in zip(heads, residues, strict=True):
                probability = float(self.ranker.marks(features, left).prod())
                to_beat = best[candidate.sentence].probability if candidate.sentence in best else 0
                if not is_flagged and probability >= self.ranker.threshold and probability > to_beat:
                    best[candidate.sentence] = Ranked(probability, candidate)
        return best

    def marks(self, candidate: Candidate) -> np.ndarray:
        """The probability of each mark, without asking the classifier."""
        return self.ranker.marks(self._scorer.features(candidate.sentence, [candidate])[0])

    def is_broken(self, candidate: Candidate) -> bool:
        """By the fluency head alone, for the user's terms: the ranker knows only what rude words leave."""
        return self._scorer.features(candidate.sentence, [candidate])[0].dense["worst_join"] >= BROKEN

    def _queue(self, sentence: Sentence, candidates: Sequence[Candidate]) -> list[_Waiting]:
        queue = [
            _Waiting(float(self.ranker.marks(features).prod()), candidate, features)
            for candidate, features in zip(
                candidates, self._scorer.features(sentence, candidates), strict=True
            )
        ]
        queue = [each for each in queue if each.upper_bound >= self.ranker.threshold]
        return queue if self.keeps_order else sorted(queue, key=lambda each: -each.upper_bound)

    def _could_win(self, waiting: _Waiting, best: Ranked | None) -> bool:
        return best is None or (not self.keeps_order and waiting.upper_bound > best.probability + LEAST_GAIN)
