"""A trigram language model with interpolated Kneser-Ney smoothing, small enough to fit to any table."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

_DISCOUNT = 0.85
ORDER = 3

NGram = tuple[Hashable, ...]


class LanguageModel:
    def __init__(self, runs: Iterable[Sequence[Hashable]]) -> None:
        """`runs` are sentences, or unbroken parts of them, with whatever marks their ends."""
        self._followers: dict[NGram, Counter[Hashable]] = defaultdict(Counter)
        self._counts: Counter[Hashable] = Counter()
        for run in runs:
            self._counts.update(run)
            for at, word in enumerate(run):
                history = tuple(run[max(0, at - ORDER + 1) : at])
                while True:  # a lower order counts the contexts that it completes, not its uses
                    self._followers[history][word] += 1
                    if not history or self._followers[history][word] > 1:
                        break
                    history = history[1:]
        self._totals = {history: words.total() for history, words in self._followers.items()}
        self._size = self._counts.total() + len(self._counts) + 1

    def surprisal(self, word: Hashable) -> float:
        """With no context, in nats."""
        return -math.log((self._counts[word] + 1) / self._size)

    def fluency(self, words: NGram, given: int) -> float:
        """How much likelier the words after the first `given` are in context than alone, in nats.

        Unlike a likelihood, it does not prefer short sentences or common words (Pauls and Klein, 2012).
        """
        return sum(
            math.log(self._probability(words[max(0, at - ORDER + 1) : at], word)) + self.surprisal(word)
            for at, word in enumerate(words[given:], given)
        )

    def _probability(self, history: NGram, word: Hashable) -> float:
        lower = self._probability(history[1:], word) if history else 1 / self._size
        if history not in self._totals:
            return lower
        seen = self._followers[history]
        return (max(seen.get(word, 0) - _DISCOUNT, 0) + _DISCOUNT * len(seen) * lower) / self._totals[history]
