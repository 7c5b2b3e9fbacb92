"""Flagged posts through propose, verify and rank. Each stage of rewriters gets what earlier ones left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from tameez.pipeline import verify
from tameez.pipeline.mask import masks
from tameez.pipeline.posts import Detector, Post
from tameez.pipeline.propose import Rewriter, proposals
from tameez.pipeline.rank import Ranked, Ranking
from tameez.pipeline.result import Status, WithheldReason
from tameez.pipeline.sentence import DELETION, Candidate, Sentence
from tameez.runtime.ranker import FAITHFUL
from tameez.text.changes import Change, deletions, removal
from tameez.text.edits import Edit, apply_edits, composed, without_overlaps
from tameez.text.pieces import is_wordlike

MOST_SENTENCES = 50  # each costs a beam search, and a post with more is little but abuse
BARE, PLAINLY_BARE = 0.5, 0.75  # the probability that dropping a whole post loses nothing
SURE = 0.8  # on dev, BART's wording is often better than a first stage's that is less likely to be fit


class Stage(NamedTuple):
    rewriters: Sequence[Rewriter]
    least: float = 0  # a rewrite with a lower probability must first compete with the next stage's


class Outcome(NamedTuple):
    status: Status
    edits: list[Edit]
    reason: WithheldReason | None = None


_NO_SAFE_REWRITE = Outcome("withheld", [], "no_safe_rewrite")
_NOTHING_LEFT = Outcome("withheld", [], "nothing_left")


@dataclass
class _Draft:
    """A post on its way. Each step passes over those that have an outcome."""

    original: Post
    post: Post  # after `own_edits`
    own_edits: list[Edit] = field(default_factory=list)  # by the user's terms
    sentences: list[Sentence] = field(default_factory=list)
    best: dict[Sentence, Ranked] = field(default_factory=dict)
    bareness: float = 0
    hides_harm: bool = False
    outcome: Outcome | None = None

    @property
    def edits(self) -> list[Edit]:
        return without_overlaps([edit for each in self.sentences for edit in self.best[each].candidate.edits])

    @property
    def says_more(self) -> bool:
        """Whether it has words outside its abusive sentences."""
        inside = {word for sentence in self.sentences for word in sentence.words}
        return any(is_wordlike(word.text) and word not in inside for word in self.post.words)


class Cascade:
    def __init__(self, detector: Detector, stages: Sequence[Stage], ranking: Ranking, mask: bool) -> None:
        self._detector, self._stages, self._ranking, self._mask = detector, stages, ranking, mask

    def outcomes(self, posts: Sequence[Post]) -> list[Outcome]:
        """For posts that the policy lets through."""
        drafts = [_Draft(post, post) for post in posts]
        self._find_sentences(drafts)
        self._apply_terms([d for d in _open(drafts) if self._detector.terms.barred(d.post.words)])
        self._find_sentences([draft for draft in _open(drafts) if draft.own_edits])
        self._withhold_bare_abuse(_open(drafts))
        # Without its insult, a veiled threat would pass for a civil post.
        harmless = [d for d in drafts if not self._detector.classifier.suspects_harm(d.original.scores)]
        for stage in self._stages:
            self._rewrite(_open(harmless), stage)
        for draft in _open(drafts):
            draft.outcome = _NOTHING_LEFT if draft.bareness >= BARE else _NO_SAFE_REWRITE
        if self._mask:
            self._mask_the_rest([d for d in drafts if d.outcome == _NO_SAFE_REWRITE and not d.hides_harm])
        return [draft.outcome or _NO_SAFE_REWRITE for draft in drafts]

    def _find_sentences(self, drafts: list[_Draft]) -> None:
        """Harmless sentences can hide an attack from the post's flags, so the policy sees each one alone."""
        for draft in drafts:
            draft.sentences = self._detector.abusive_sentences(draft.post)
            if len(draft.sentences) > MOST_SENTENCES:
                draft.hides_harm, draft.outcome = True, _NO_SAFE_REWRITE
        parts = [
            (draft, sentence.text)
            for draft in _open(drafts)
            for sentence in draft.sentences
            if sentence.words != draft.original.words
        ]
        for (draft, _), alone in zip(parts, self._detector.posts(text for _, text in parts), strict=True):
            if alone.decision.reason:
                draft.hides_harm, draft.outcome = True, _NO_SAFE_REWRITE

    def _apply_terms(self, drafts: list[_Draft]) -> None:
        """The user's own wording is not ranked, but a deletion must not break its sentence."""
        terms = self._detector.terms
        for draft in drafts:
            text, words = draft.post.text, draft.post.words
            draft.own_edits, blocked = terms.replacements(text, words), terms.blocked(words)
            is_whole = True
            for sentence in draft.sentences:
                if gone := {at for at, word in enumerate(sentence.words) if word in blocked}:
                    candidate = self._deletion(sentence, deletions(sentence.words, gone))
                    draft.own_edits += candidate.edits
                    is_whole &= not candidate.pieces or not self._ranking.is_broken(candidate)
            draft.own_edits = without_overlaps(sorted(draft.own_edits, key=lambda e: (e.start, -e.end)))
            draft.outcome = None if is_whole else _NO_SAFE_REWRITE
        edited = self._detector.posts(apply_edits(draft.post.text, draft.own_edits) for draft in drafts)
        for draft, post in zip(drafts, edited, strict=True):
            draft.post = post
            if not verify.has_words(post):
                draft.outcome = _NOTHING_LEFT
            elif not verify.spares_entities(draft.original.text, draft.own_edits):
                draft.outcome = _NO_SAFE_REWRITE
            elif not (post.flags or draft.outcome):
                draft.outcome = Outcome("rewritten", draft.own_edits)

    def _withhold_bare_abuse(self, drafts: list[_Draft]) -> None:
        """Any rewrite of "You idiot!" is a stump or an invention. A user's own normalizer may still try."""
        for draft in drafts:
            if not draft.says_more:
                dropped = (self._deletion(each, removal(each.words)) for each in draft.sentences)
                draft.bareness = min((self._ranking.marks(each)[FAITHFUL] for each in dropped), default=0)
            if draft.bareness >= PLAINLY_BARE and not self._ranking.keeps_order:
                draft.outcome = _NOTHING_LEFT

    def _rewrite(self, drafts: list[_Draft], stage: Stage) -> None:
        found = self._ranking.best(self._candidates(drafts, stage.rewriters))
        earlier = [dict(draft.best) for draft in drafts]
        for draft in drafts:
            for sentence in filter(found.__contains__, draft.sentences):
                if (
                    sentence not in draft.best
                    or found[sentence].probability > draft.best[sentence].probability
                ):
                    draft.best[sentence] = found[sentence]
        self._check_whole_posts(drafts, stage.least)
        # Where the winner failed, an earlier stage's doubtful rewrite may still pass.
        for draft, best in zip(drafts, earlier, strict=True):
            draft.best = draft.best or best
        self._check_whole_posts(_open(drafts), stage.least)

    def _check_whole_posts(self, drafts: list[_Draft], least: float) -> None:
        ready = [(draft, draft.edits) for draft in drafts if self._is_fit(draft, least)]
        outputs = self._detector.posts(apply_edits(draft.post.text, edits) for draft, edits in ready)
        for (draft, edits), output in zip(ready, outputs, strict=True):
            edits = composed(draft.original.text, draft.own_edits, edits)
            if not verify.has_words(output):
                draft.outcome = _NOTHING_LEFT
            elif not output.flags and verify.spares_entities(draft.original.text, edits):
                draft.outcome = Outcome("rewritten", edits)
            else:
                draft.best.clear()

    def _candidates(
        self, drafts: list[_Draft], rewriters: Sequence[Rewriter]
    ) -> dict[Sentence, list[Candidate]]:
        sentences = [sentence for draft in drafts for sentence in draft.sentences]
        found: dict[Sentence, dict[str, Candidate]] = {sentence: {} for sentence in sentences}
        terms = self._detector.terms
        for rewriter in rewriters if sentences else ():
            for sentence, wordings in zip(sentences, proposals(rewriter, sentences), strict=True):
                for text, log_likelihood in wordings.items():
                    if text not in found[sentence]:
                        found[sentence][text] = Candidate.of(
                            sentence, text, terms, rewriter.name, log_likelihood
                        )
        for draft in drafts:
            for sentence in draft.sentences if draft.says_more or len(draft.sentences) > 1 else ():
                dropped = self._deletion(sentence, removal(sentence.words))
                found[sentence][dropped.text] = dropped
        return {
            sentence: [candidate for candidate in each.values() if not verify.fault(candidate)]
            for sentence, each in found.items()
        }

    def _deletion(self, sentence: Sentence, changes: list[Change]) -> Candidate:
        return Candidate.of(sentence, sentence.changed(changes), self._detector.terms, DELETION)

    def _is_fit(self, draft: _Draft, least: float) -> bool:
        """Every sentence must be, and one that is said again is no further risk."""
        probabilities = {sentence.text: ranked.probability for sentence, ranked in draft.best.items()}
        least = max(least, self._ranking.ranker.threshold)
        return len(draft.best) == len(draft.sentences) and prod(probabilities.values()) >= least

    def _mask_the_rest(self, drafts: list[_Draft]) -> None:
        found = masks(self._detector, [draft.original for draft in drafts])
        for draft, edits in zip(drafts, found, strict=True):
            if edits:
                draft.outcome = Outcome("masked", edits)


def _open(drafts: list[_Draft]) -> list[_Draft]:
    return [draft for draft in drafts if draft.outcome is None]
