"""Making a rude sentence civil with no example to go by, as a search over small edits.

Each run of markers is deleted or replaced, perhaps with a word or two beside it. A language model of the
table's civil text scores the fluency, and word embeddings score the meaning. The constants are in nats, and
were chosen on ParaDetox's dev split.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np
import regex
from scipy.special import softmax

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.language_model import ORDER, LanguageModel
from tameez.normalize.markers import Salience, Word, markers
from tameez.text import lexicon

EDGE: Word = ()  # stands before and after each sentence
Sentence = tuple[Word, ...]

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")  # str.isalpha refuses Devanagari's vowel signs
_SUBSTITUTES = 24  # for each marker
_FEWEST_USES = 4  # of a substitute, in civil posts
_COMMON_USES = 150  # from which a substitute is not rare
_SUBSTITUTION_COST = 3.5  # against deleting the marker
_SIMILARITY_WEIGHT, _CIVILITY_WEIGHT, _RARITY_WEIGHT = 6.0, 1.2, 0.7
_DELETION_WEIGHT = 0.8  # of a deleted neighbour's surprisal
_LEAST_DELETION_COST = 1.5
_KEPT_EDITS = 20  # for each run of markers
_ROUNDS, _PRIOR_COUNT = 2, 0.3  # of expectation-maximisation


class Edit(NamedTuple):
    start: int
    end: int
    words: Sentence  # in place of those from `start` to `end`
    score: float


class Editor:
    """All sentences start and end with EDGE."""

    def __init__(
        self, rude: Sequence[Sentence], civil: Sequence[Sentence], classifier: ClassifierNetwork
    ) -> None:
        self._salience = salience = Salience(rude, civil)
        self._markers = markers(salience, classifier)
        clean_runs = [each[start:end] for each in rude for start, end in self._runs(each, of_markers=False)]
        self._model = LanguageModel([*civil, *clean_runs])
        self._bigrams = Counter(pair for each in rude for pair in pairwise(each))
        table = classifier.embeddings.weight.detach().cpu().numpy()
        self._table = table - table.mean(0)
        self._civil_words = [
            word
            for word, uses in salience.in_civil.items()
            if uses >= _FEWEST_USES and word not in self._markers
            if _LETTERS.fullmatch(text := classifier.tokenizer.decode(word)) and text not in lexicon.terms()
        ]
        self._substitutes = self._substitutes_by_marker()

    def edits(self, sentences: Sequence[Sentence]) -> list[list[Edit]]:
        """The best edit of each run of markers, by sentence.

        One sentence says too little, so expectation-maximisation pools all uses of a marker.
        """
        sites = [
            [(each[end - 1], self._candidates(each, start, end)) for start, end in self._runs(each)]
            for each in sentences
        ]
        counts: dict[Word, dict[Sentence, float]] = defaultdict(dict)

        def posterior(marker: Word, edits: list[Edit]) -> np.ndarray:
            seen = counts[marker]
            return softmax([edit.score + math.log(seen.get(edit.words, 0) + _PRIOR_COUNT) for edit in edits])

        for _ in range(_ROUNDS):
            expected: dict[Word, dict[Sentence, float]] = defaultdict(lambda: defaultdict(float))
            for marker, edits in (site for each in sites for site in each):
                for edit, probability in zip(edits, posterior(marker, edits), strict=True):
                    expected[marker][edit.words] += probability
            counts = expected
        return [[edits[posterior(marker, edits).argmax()] for marker, edits in each] for each in sites]

    def _runs(self, sentence: Sentence, of_markers: bool = True) -> Iterator[tuple[int, int]]:
        start = 0
        for is_marker, words in groupby(sentence, self._markers.__contains__):
            end = start + len(list(words))
            if is_marker == of_markers:
                yield start, end
            start = end

    def _candidates(self, sentence: Sentence, start: int, end: int) -> list[Edit]:
        edits, context = [], ORDER - 1
        starts, ends = range(max(1, start - 2), start + 1), range(end, min(end + 2, len(sentence)))
        for first, last in product(starts, ends):
            cost = sum(self._deletion_cost(sentence, at, at + 1) for at in range(first, start))
            cost += sum(self._deletion_cost(sentence, at, at - 1) for at in range(end, last))
            before, after = sentence[max(0, first - context) : first], sentence[last : last + context]
            for words, gain in self._substitutes[sentence[end - 1]]:
                fluency = self._model.fluency(before + words + after, len(before))
                edits.append(Edit(first, last, words, fluency + gain - cost))
        return sorted(edits, key=lambda edit: -edit.score)[:_KEPT_EDITS]

    def _deletion_cost(self, sentence: Sentence, at: int, inner: int) -> float:
        """A rare word carries meaning, unless it only comes with the marker, as in "what the ..."."""
        word, uses = sentence[at], self._salience.in_rude[sentence[inner]]
        together = self._bigrams[sentence[min(at, inner)], sentence[max(at, inner)]] - 1
        surprisal = self._model.surprisal(word)
        collocation = math.log1p(max(together, 0) / (uses + 20) * math.exp(surprisal))
        return max(_DELETION_WEIGHT * surprisal - collocation, _LEAST_DELETION_COST)

    def _substitutes_by_marker(self) -> dict[Word, list[tuple[Sentence, float]]]:
        """Deletion, and the common civil words that are nearest in meaning, each with what it gains."""
        words, salience = self._civil_words, self._salience
        vectors = np.array([*map(self._vector, words)]).reshape(len(words), self._table.shape[1])
        rarity = np.log([max(_COMMON_USES / salience.in_civil[word], 1) for word in words])
        civility = -np.log([salience.ratio(word, 2) for word in words])
        base = _CIVILITY_WEIGHT * civility - _RARITY_WEIGHT * rarity - _SUBSTITUTION_COST
        found: dict[Word, list[tuple[Sentence, float]]] = {}
        for marker in self._markers:
            gains = base + _SIMILARITY_WEIGHT * (vectors @ self._vector(marker))
            best = np.argsort(-gains)[:_SUBSTITUTES]
            found[marker] = [((), 0.0), *(((words[at],), float(gains[at])) for at in best)]
        return found

    def _vector(self, word: Word) -> np.ndarray:
        vector = self._table[list(word)].mean(0)
        return vector / np.linalg.norm(vector)


def edited(sentence: Sentence, edits: Sequence[Edit]) -> Sentence:
    """Edits are in order, and neighbours may overlap."""
    words: list[Word] = []
    done = 0
    for edit in edits:
        words += [*sentence[done : edit.start], *edit.words]
        done = max(done, edit.end)
    return (*words, *sentence[done:])
