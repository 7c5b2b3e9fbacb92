"""A sentence's possible rewrites that keep its meaning, best first."""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tameez.pipeline.meaning import fault, words_lost
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text import lexicon
from tameez.text.changes import RUDE_EMOJI, Change, changes
from tameez.text.edits import Edit, edited_part
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.typesetting import edits_for
from tameez.text.view import Word, reading

BEAM_WIDTH = 8
FAINTLY_RUDE = 0.2  # of a threshold: alone, "liar" scores over this, and a name or a plain word under it
SURELY_RUDE = 0.9  # a word that scores this alone may not stay, and is no loss
STOCK_WORDS = 200
ROUGHEST = 0.75  # the chance that a new join is broken
# Costs are in nats, and add to the normalizer's own surprise.
COST_OF_A_LOST_WORD = 0.5
COST_OF_ROUGHNESS = 3.0
HIGHEST_COST = 5.0  # above this the normalizer is guessing, and it shows


class Option(NamedTuple):
    edits: list[Edit]
    reading: str  # the sentence after them


class Candidates:
    def __init__(self, classifier: Classifier, normalizer: Normalizer, terms: Terms) -> None:
        self._classifier, self._normalizer, self._terms = classifier, normalizer, terms
        self._rudeness = lru_cache(maxsize=50_000)(self._offensive_alone)

    def of(self, text: str, sentence: list[Word]) -> Iterator[Option]:
        """Lazily: a candidate is looked into only once its surprise alone is under the best cost so far."""
        waiting: list[tuple[float, int, Option]] = []
        seen: list[list[Edit]] = [[]]
        for candidate in self._normalizer.candidates(all_pieces(sentence), BEAM_WIDTH, least=-HIGHEST_COST):
            surprise = -candidate.log_probability
            while waiting and waiting[0][0] <= surprise:
                yield heapq.heappop(waiting)[-1]
            if (edits := self._edits(text, sentence, candidate.pieces)) in seen:
                continue
            seen.append(edits)
            after = self._terms.view(_edited(text, sentence, edits))
            if (cost := surprise + self._cost(text, sentence, all_pieces(after))) < HIGHEST_COST:
                heapq.heappush(waiting, (cost, len(seen), Option(edits, reading(after))))
        yield from (option for *_, option in sorted(waiting))

    def _edits(self, text: str, sentence: list[Word], output: list[str]) -> list[Edit]:
        # Dropping any word at all can tip a borderline score, so each change must remove an offence.
        found = [each for each in changes(sentence, output) if self._offends(sentence[each.start : each.end])]
        is_sound = all(self._is_attested(sentence, each) for each in found)
        return edits_for(text, sentence, found) if is_sound else []

    def _cost(self, text: str, sentence: list[Word], after: list[str]) -> float:
        before = all_pieces(sentence)
        unlisted = {piece for piece in set(before) - set(after) if self._rudeness(piece) >= SURELY_RUDE}
        if fault(text, sentence, after, self._normalizer.words, unlisted):
            return HIGHEST_COST
        # A spelling that the lexicon lacks can hide in a long sentence's score.
        if any(self._rudeness(piece) >= SURELY_RUDE for piece in after):
            return HIGHEST_COST
        old = set(pairwise(["", *before, ""]))
        joins = zip(pairwise(["", *after, ""]), self._normalizer.breaks(after), strict=True)
        roughness = max((chance for join, chance in joins if join not in old), default=0.0)
        if roughness > ROUGHEST:
            return HIGHEST_COST
        return COST_OF_A_LOST_WORD * words_lost(before, after, unlisted) + COST_OF_ROUGHNESS * roughness

    def _offends(self, words: list[Word]) -> bool:
        if any(piece in lexicon.terms() or piece in RUDE_EMOJI for piece in all_pieces(words)):
            return True
        scores = self._classifier.scores(reading(words), quick=True) if words else {}
        return any(
            score >= FAINTLY_RUDE * self._classifier.thresholds[name] for name, score in scores.items()
        )

    def _is_attested(self, sentence: list[Word], change: Change) -> bool:
        """Whether any training pair put these words for those. Unsure, a network writes its favourites."""
        known = self._normalizer.replacements
        gone = all_pieces(sentence[change.start : change.end])
        # What stood in for "the" says nothing of what may stand in for the rude word beside it.
        offences = [piece for piece in gone if piece in lexicon.terms()] or gone
        allowed = {*gone, *(word for piece in offences for word in known.get(piece, ()))}
        if not any(piece in known for piece in offences):
            allowed |= self._stock_words
        return not known or all(piece in allowed for piece in change.added if is_wordlike(piece))

    @cached_property
    def _stock_words(self) -> set[str]:
        """Those that stood in for the most rude words, and so may for one that no training pair holds."""
        uses: Counter[str] = Counter()
        for piece, stand_ins in self._normalizer.replacements.items():
            uses.update(dict.fromkeys(sorted(stand_ins), int(piece in lexicon.terms())))
        return {word for word, _ in uses.most_common(STOCK_WORDS)}

    def _offensive_alone(self, piece: str) -> float:
        return self._classifier.scores(piece, quick=True).get("offensive", 0) if is_wordlike(piece) else 0


def _edited(text: str, sentence: list[Word], edits: list[Edit]) -> str:
    """The sentence as it stands after the edits, without going over the whole post again."""
    start, end = min(sentence[0].start, edits[0].start), max(sentence[-1].end, edits[-1].end)
    return edited_part(text, start, end, edits)
