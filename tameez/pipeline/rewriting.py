"""What becomes of a flagged post: edits that pass every check, or the reason for withholding it."""

from collections.abc import Mapping
from itertools import islice

from tameez.pipeline.candidates import Candidates
from tameez.pipeline.detect import detect
from tameez.pipeline.meaning import keeps_links
from tameez.pipeline.result import WithheldReason
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text import lexicon
from tameez.text.changes import RUDE_EMOJI, removal
from tameez.text.edits import Edit, apply_edits, composed
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.sentences import sentences
from tameez.text.typesetting import edits_for, without_overlaps
from tameez.text.view import Word, reading

STRICTER = 0.6  # a post flagged hate or sexist must end under this share of those thresholds
MOST_VERIFIED = 4  # each costs a run of the classifier
MOST_SENTENCES_MENDED = 50  # each costs a beam search, and a post with more is little but abuse
_ABOUT_IDENTITY = ("hate", "sexist")
_ONLY_LEAD_TO_AN_INSULT = frozenset("you u ya a an the what such tu abe abey oye तू अबे".split())


class Rewriter:
    def __init__(self, classifier: Classifier, normalizer: Normalizer, terms: Terms) -> None:
        self._classifier, self._terms = classifier, terms
        self._candidates = Candidates(classifier, normalizer, terms)

    def rewrite(self, text: str, words: list[Word], flags: list[str]) -> list[Edit] | WithheldReason:
        if reason := self._harm_in_the_message(words, flags):
            return reason
        if not self._terms.barred(words):
            return self._by_the_models(text, words, flags)
        own = self._terms.edits(text, words)
        if own is None:
            return "no_safe_rewrite"
        edited = apply_edits(text, own)
        words = self._terms.view(edited)
        if not any(is_wordlike(word.text) for word in words):
            return "nothing_left"
        if self._terms.barred(words):
            return "no_safe_rewrite"
        if not (flags := detect(self._classifier, [(edited, words)])[0].flags):
            return own
        more = self._harm_in_the_message(words, flags) or self._by_the_models(edited, words, flags)
        return more if isinstance(more, str) else composed(text, own, more)

    def _by_the_models(self, text: str, words: list[Word], flags: list[str]) -> list[Edit] | WithheldReason:
        if not words:
            return "nothing_left"
        offending = self._offending(sentences(text, words))
        # Harmless sentences around a threat or an attack can hide it from the score of the whole post.
        for sentence in offending:
            if not _is_bare_abuse(sentence) and (
                reason := self._harm_in_the_message(sentence, self._flags(sentence))
            ):
                return reason
        if len(offending) > MOST_SENTENCES_MENDED:
            return "no_safe_rewrite"
        edits: list[Edit] = []
        for sentence in offending:
            mended = self._mend(text, sentence, self._limits([*flags, *self._flags(sentence)]))
            if mended is None:
                return "no_safe_rewrite"
            edits += mended
        edits = without_overlaps(edits)
        output = apply_edits(text, edits)
        after = self._terms.view(output)
        if not any(is_wordlike(word.text) for word in after):
            return "nothing_left"
        scores, limits = (
            detect(self._classifier, [(output, after)], quick=False)[0].scores,
            self._limits(flags),
        )
        is_safe = edits and keeps_links(text, output) and all(scores[name] < limits[name] for name in scores)
        return edits if is_safe and not self._terms.barred(after) else "no_safe_rewrite"

    def _flags(self, words: list[Word]) -> list[str]:
        return self._classifier.flags(self._classifier.scores(reading(words), quick=True))

    def _limits(self, flags: list[str]) -> dict[str, float]:
        return {
            label: threshold * (STRICTER if label in _ABOUT_IDENTITY and label in flags else 1)
            for label, threshold in self._classifier.thresholds.items()
        }

    def _harm_in_the_message(self, words: list[Word], flags: list[str]) -> WithheldReason | None:
        """Decided on the original, since a politer wording of a harmful message only launders it."""
        if "threat" in flags:
            return "threat"
        pieces = all_pieces(words)
        kinds = {lexicon.terms()[piece].kind for piece in pieces if piece in lexicon.terms()}
        if ("sexual" in kinds and "sexist" in flags) or (flags and "explicit" in kinds):
            return "sexual"
        identity_flags = [label for label in _ABOUT_IDENTITY if label in flags]
        if not identity_flags:
            return None
        if not kinds or ("hate" in flags and kinds & {"slur", "sexist"}):
            return "identity_attack"
        # The harm lay in the wording only if the post is harmless without its rude words.
        scores = self._classifier.scores(" ".join(piece for piece in pieces if piece not in lexicon.terms()))
        limits = self._limits(flags)
        return "identity_attack" if any(scores[label] >= limits[label] for label in identity_flags) else None

    def _offending(self, parts: list[list[Word]]) -> list[list[Word]]:
        """The sentences that offend alone or, if none does, the one that comes nearest."""
        offending = (part for part in parts if _holds_abuse(part) or self._flags(part))
        return list(islice(offending, MOST_SENTENCES_MENDED + 1)) or [
            max(parts, key=lambda part: self._margin(reading(part), self._classifier.thresholds))
        ]

    def _mend(self, text: str, sentence: list[Word], limits: Mapping[str, float]) -> list[Edit] | None:
        if _is_bare_abuse(sentence):
            return edits_for(text, sentence, removal(sentence))
        best = islice(self._candidates.of(text, sentence), MOST_VERIFIED)
        return next((each.edits for each in best if self._passes(each.reading, limits)), None)

    def _passes(self, text: str, limits: Mapping[str, float]) -> bool:
        return self._margin(text, limits) < 0

    def _margin(self, text: str, limits: Mapping[str, float]) -> float:
        return max(score - limits[label] for label, score in self._classifier.scores(text).items())


def _holds_abuse(sentence: list[Word]) -> bool:
    return any(lexicon.is_rude(piece) or piece in RUDE_EMOJI for piece in all_pieces(sentence))


def _is_bare_abuse(sentence: list[Word]) -> bool:
    """Such as "What an idiot!": it says nothing that a civil sentence could carry."""
    said = [piece for piece in all_pieces(sentence) if is_wordlike(piece)]
    rest = [piece for piece in said if piece not in lexicon.terms()]
    return len(rest) < len(said) and set(rest) <= _ONLY_LEAD_TO_AN_INSULT
