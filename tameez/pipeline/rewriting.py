"""What becomes of a flagged post: edits that pass every check, or the reason for withholding it."""

from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple

from tameez.pipeline.meaning import fault, keeps_links, words_lost
from tameez.pipeline.result import WithheldReason
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text import lexicon
from tameez.text.changes import RUDE_EMOJI, changes, removal
from tameez.text.edits import Edit, apply_edits, composed
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.sentences import sentences
from tameez.text.typesetting import edits_for, without_overlaps
from tameez.text.view import Word, reading

BEAM_WIDTH = 8
STRICTER = 0.6  # a post flagged hate or sexist must end under this share of those thresholds
FAINTLY_RUDE = 0.2  # of a threshold: alone, "liar" scores over this, and a name or a plain word under it
COST_OF_A_LOST_WORD = 0.5  # in nats, when candidates are ranked
COST_OF_ROUGHNESS = 3.0  # likewise, for a join that is surely broken
ROUGHEST = 0.9
MOST_VERIFIED = 4  # each costs a run of the classifier
LEAST_LIKELY = -4.5  # in nats: below this the normalizer is guessing, and it shows
MOST_SENTENCES_MENDED = 50  # each costs a beam search, and a post with more is little but abuse
_ABOUT_IDENTITY = ("hate", "sexist")
_ONLY_LEAD_TO_AN_INSULT = frozenset("you u ya a an the what such tu abe abey oye तू अबे".split())


class _Option(NamedTuple):
    cost: float
    edits: list[Edit]
    reading: str  # the sentence after the edits


class Rewriter:
    def __init__(self, classifier: Classifier, normalizer: Normalizer, terms: Terms) -> None:
        self._classifier, self._normalizer, self._terms = classifier, normalizer, terms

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
        if not (flags := self._classifier.flags(self._classifier.post_scores(edited, words))):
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
        scores, limits = self._classifier.post_scores(output, after, quick=False), self._limits(flags)
        is_safe = edits and keeps_links(text, output) and all(scores[name] < limits[name] for name in scores)
        return edits if is_safe and not self._terms.barred(after) else "no_safe_rewrite"

    def _flags(self, words: list[Word]) -> list[str]:
        return self._classifier.flags(self._classifier.quick_scores(reading(words)))

    def _limits(self, flags: list[str]) -> dict[str, float]:
        return {
            label: threshold * (STRICTER if label in _ABOUT_IDENTITY and label in flags else 1)
            for label, threshold in self._classifier.thresholds.items()
        }

    def _harm_in_the_message(self, words: list[Word], flags: list[str]) -> WithheldReason | None:
        """Decided on the original, since a politer wording of a harmful message only launders it."""
        if "threat" in flags:
            return "threat"
        identity_flags = [label for label in _ABOUT_IDENTITY if label in flags]
        if not identity_flags:
            return None
        pieces = all_pieces(words)
        kinds = {lexicon.terms()[piece].kind for piece in pieces if piece in lexicon.terms()}
        if "sexual" in kinds and "sexist" in flags:
            return "sexual"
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
        ranked = sorted(self._faithful_rewrites(text, sentence), key=lambda option: option.cost)
        return next(
            (each.edits for each in ranked[:MOST_VERIFIED] if self._passes(each.reading, limits)), None
        )

    def _faithful_rewrites(self, text: str, sentence: list[Word]) -> Iterator[_Option]:
        before, seen = all_pieces(sentence), set()
        for candidate in self._normalizer.candidates(before, BEAM_WIDTH):
            if candidate.log_probability < LEAST_LIKELY:
                break
            # Dropping any word at all can tip a borderline score, so each change must remove an offence.
            found = [
                each
                for each in changes(sentence, candidate.pieces)
                if self._offends(sentence[each.start : each.end])
            ]
            edits = edits_for(text, sentence, found)
            if not edits or tuple(edits) in seen:
                continue
            seen.add(tuple(edits))
            words = self._terms.view(_edited(text, sentence, edits))
            after = all_pieces(words)
            if fault(text, sentence, after, self._normalizer.words):
                continue
            if (roughness := self._roughness(before, after)) < ROUGHEST:
                cost = COST_OF_A_LOST_WORD * words_lost(before, after) + COST_OF_ROUGHNESS * roughness
                yield _Option(cost - candidate.log_probability, edits, reading(words))

    def _roughness(self, before: list[str], after: list[str]) -> float:
        """The chance that the sentence is broken at its worst new join."""
        old = set(pairwise(["", *before, ""]))
        joins = zip(pairwise(["", *after, ""]), self._normalizer.breaks(after), strict=True)
        return max((chance for join, chance in joins if join not in old), default=0.0)

    def _offends(self, words: list[Word]) -> bool:
        if any(piece in lexicon.terms() or piece in RUDE_EMOJI for piece in all_pieces(words)):
            return True
        limits = {label: threshold * FAINTLY_RUDE for label, threshold in self._classifier.thresholds.items()}
        return bool(words) and not self._passes(reading(words), limits)

    def _passes(self, text: str, limits: Mapping[str, float]) -> bool:
        return self._margin(text, limits) < 0

    def _margin(self, text: str, limits: Mapping[str, float]) -> float:
        return max(score - limits[label] for label, score in self._classifier.scores(text).items())


def _edited(text: str, sentence: list[Word], edits: list[Edit]) -> str:
    """The sentence as it reads after the edits, without going over the whole post again."""
    start, end = min(sentence[0].start, edits[0].start), max(sentence[-1].end, edits[-1].end)
    moved = [Edit(edit.start - start, edit.end - start, edit.replacement) for edit in edits]
    return apply_edits(text[start:end], moved)


def _holds_abuse(sentence: list[Word]) -> bool:
    return any(lexicon.is_rude(piece) or piece in RUDE_EMOJI for piece in all_pieces(sentence))


def _is_bare_abuse(sentence: list[Word]) -> bool:
    """Such as "What an idiot!": it says nothing that a civil sentence could carry."""
    said = [piece for piece in all_pieces(sentence) if is_wordlike(piece)]
    rest = [piece for piece in said if piece not in lexicon.terms()]
    return len(rest) < len(said) and set(rest) <= _ONLY_LEAD_TO_AN_INSULT
