"""Whether the bundled ranker finds a rewrite fit to publish: our own model's opinion, not a neutral one."""

import hashlib
from collections.abc import Sequence

import numpy as np

from tameez.metrics.rewriting import Rewrite, comparable
from tameez.pipeline.posts import Detector
from tameez.pipeline.rank import Scorer
from tameez.pipeline.sentence import Candidate, Sentence
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.ranker import Ranker
from tameez.text.pieces import is_wordlike


class FitJudge:
    """Another system's sentences cannot be aligned with the post's, so a whole post is scored as one."""

    def __init__(self) -> None:
        classifier, normalizer, self._ranker = Classifier(None), Normalizer(), Ranker()
        self._detector = Detector(classifier, Terms())
        self._scorer = Scorer(normalizer, self._detector)
        self._sentences: dict[str, Sentence] = {}
        digests = "".join(model.folder.digest for model in (classifier, normalizer, self._ranker))
        self.digest = hashlib.sha256(digests.encode()).hexdigest()[:8]

    def __call__(self, rewrites: Sequence[Rewrite]) -> np.ndarray:
        """An output that is withheld, wordless, unchanged or still flagged is not fit."""
        changed = {
            at: (each.text, each.output)
            for at, each in enumerate(rewrites)
            if each.output and comparable(each.output) != comparable(each.text)
        }
        new = {text for text, _ in changed.values()} - self._sentences.keys()
        for post in self._detector.posts(sorted(new), quick=False):
            self._sentences[post.text] = self._detector.sentence(post, slice(None))
        candidates = {
            at: Candidate.of(self._sentences[text], output, self._detector.terms)
            for at, (text, output) in changed.items()
            if self._sentences[text].words
        }
        residues = self._scorer.residues([*candidates.values()])
        is_fit = np.zeros(len(rewrites), dtype=bool)
        for (at, candidate), (is_flagged, residue) in zip(candidates.items(), residues, strict=True):
            if not is_flagged and any(map(is_wordlike, candidate.pieces)):
                (features,) = self._scorer.features(candidate.sentence, [candidate])
                is_fit[at] = self._ranker.marks(features, residue).prod() >= self._ranker.threshold
        return is_fit
