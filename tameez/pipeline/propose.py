"""The third step: civil wordings for each abusive sentence. They are only proposals, and may be wrong."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Protocol, runtime_checkable

from tameez.errors import TameezError
from tameez.pipeline.sentence import DELETION, NORMALIZER, SEQ2SEQ, Sentence
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.seq2seq import Seq2Seq
from tameez.runtime.subwords import character_scores
from tameez.text import lexicon
from tameez.text.changes import Change, changes, deletions
from tameez.text.excerpt import excerpt
from tameez.text.pieces import all_pieces, is_wordlike
from tameez.text.scripts import has_devanagari
from tameez.text.view import SOMEONE

BEAM_WIDTH = 8
MOST_WORDINGS = 3  # from a pretrained model
LEAST_LOG_LIKELIHOOD = -7.0
LEAST_WORD_SCORE = 0.1  # outside a span, for a word to be worth changing


@runtime_checkable
class Rewriter(Protocol):
    @property
    def name(self) -> str:
        """It goes in a run's summary, and a run resumes only with the same name."""

    def propose(self, sentences: Sequence[Sentence], /) -> Iterable[Iterable[str]]:
        """For each sentence in turn, any number of wordings to put in place of its `text`."""


def proposals(rewriter: Rewriter, sentences: Sequence[Sentence]) -> list[dict[str, float]]:
    """For each sentence, its wordings to their log-likelihoods, which are 0 where the rewriter gives none."""
    found = list(rewriter.propose(sentences) or ())
    if len(found) == len(sentences) and all(
        isinstance(each, Iterable) and not isinstance(each, str) for each in found
    ):
        scored = [each if isinstance(each, dict) else dict.fromkeys(each, 0.0) for each in found]
        if all(isinstance(text, str) for each in scored for text in each):
            return [{text.strip(): score for text, score in each.items()} for each in scored]
    raise TameezError(f"The rewriter {rewriter.name} must give a list of texts for each sentence.")


class NormalizerRewriter:
    """The beam of the Bi-GRU, or of any trained normalizer."""

    name = NORMALIZER

    def __init__(self, normalizer: Normalizer) -> None:
        self._normalizer = normalizer

    def propose(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        return [list(self._wordings(sentence)) for sentence in sentences]

    def _wordings(self, sentence: Sentence) -> Iterator[str]:
        source = all_pieces(sentence.words)
        for output, _ in self._normalizer.candidates(source, BEAM_WIDTH, least=LEAST_LOG_LIKELIHOOD):
            # Dropping any word at all can tip a borderline score, so each change must remove an offence.
            found = [each for each in changes(sentence.words, output) if _offends(sentence, each)]
            added = {piece for each in found for piece in each.added if is_wordlike(piece)}
            if found and added.difference(source) <= self._normalizer.words:  # others are misspelt
                yield sentence.changed(found)


class Seq2SeqRewriter:
    """A fine-tuned BART or T5. It is given only the clauses round the abuse, since each token costs."""

    name = SEQ2SEQ

    def __init__(self, model: Seq2Seq) -> None:
        self._model = model

    def propose(self, sentences: Sequence[Sentence]) -> list[dict[str, float]]:
        """Each wording maps to its log-likelihood, for the ranker."""
        return [self._wordings(sentence) for sentence in sentences]

    def _wordings(self, sentence: Sentence) -> dict[str, float]:
        post, abusive = sentence.post, [at for at, is_abusive in enumerate(sentence.is_abusive) if is_abusive]
        words = excerpt(sentence.words, abusive)
        start, end = words[0].start, words[-1].end
        if has_devanagari(post[start:end]) and not self._model.folder.config.reads_devanagari:
            return {}
        # A span may take in harmless words, so only its worst is avoided, with any that is listed as rude.
        worst = max(abusive, key=sentence.scores.__getitem__, default=None)
        avoided = [
            post[word.start : word.end]
            for at, word in enumerate(sentence.words)
            if is_wordlike(word.text) and at in abusive and (at == worst or lexicon.is_rude(word.text))
        ]
        scores = character_scores(post, sentence.words, sentence.scores)[start:end]
        found = self._model.wordings(post[start:end], MOST_WORDINGS, avoided, LEAST_LOG_LIKELIHOOD, scores)
        before, after = post[sentence.start : start], post[end : sentence.end]
        return {before + wording + after: log_likelihood for wording, log_likelihood in found.items()}


class DeletingRewriter:
    """Deletes the abusive words: alone, with the word before them, or with their whole clause."""

    name = DELETION

    def propose(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        return [
            [sentence.changed(deletions(sentence.words, gone)) for gone in self._choices(sentence)]
            for sentence in sentences
        ]

    def _choices(self, sentence: Sentence) -> list[set[int]]:
        words = sentence.words
        plain = {at for at, word in enumerate(words) if is_wordlike(word.text)}
        abusive = {at for at, is_abusive in enumerate(sentence.is_abusive) if is_abusive}
        abusive -= {at for at, word in enumerate(words) if word.text in (SOMEONE, ",")}
        runs = [set(run) for is_plain, run in groupby(range(len(words)), plain.__contains__) if is_plain]
        clauses = set().union(*(run for run in runs if run & abusive))
        choices = [abusive, abusive | ({at - 1 for at in abusive} & plain), abusive | clauses]
        return [gone for at, gone in enumerate(choices) if plain - gone and gone not in choices[:at]]


def _offends(sentence: Sentence, change: Change) -> bool:
    part = slice(change.start, change.end)
    return any(sentence.is_abusive[part]) or max(sentence.scores[part], default=0) >= LEAST_WORD_SCORE
