"""Crude transfers, made by adding or removing the words that mark a corpus's rude side.

Undoing them is the denoising loss. Without it, a model that can copy learns to copy first, and the
classifier's gradient is then too weak to move it. Markers are found as in Li et al., 2018.
"""

from collections import Counter

import torch
from tokenizers import Tokenizer

from tameez.normalize.examples import Examples
from tameez.runtime.normalizer import CIVIL, RUDE, joined_tokens

_LEAST_RATIO = 6  # how many times commoner a marker is in rude posts
_SMOOTHING = 0.5  # so a word that no civil post has must be in three rude ones

Tokens = tuple[int, ...]


class Markers:
    def __init__(self, tokenizer: Tokenizer, posts: Examples) -> None:
        self._tokenizer = tokenizer
        counts: dict[int, Counter[Tokens]] = {RUDE: Counter(), CIVIL: Counter()}
        for source, style in zip(posts.sources, posts.styles, strict=True):
            counts[style].update(sorted(set(self._words(source))))
        rude, civil = counts[RUDE], counts[CIVIL]
        imbalance = rude.total() / max(civil.total(), 1)
        self._markers = {
            word: count
            for word, count in rude.items()
            if count >= _LEAST_RATIO * (civil[word] * imbalance + _SMOOTHING)
        }
        self._choices = list(self._markers)
        self._weights = torch.tensor(list(self._markers.values()), dtype=torch.float32)

    def in_other_style(self, source: list[int], style: int) -> list[int]:
        """Draws from torch's generator, which the training loop seeds for each step."""
        words = self._words(source)
        if style == RUDE:
            words = [word for word in words if word not in self._markers]
        elif self._choices:
            for choice in torch.multinomial(self._weights, int(torch.randint(1, 3, ())), replacement=True):
                words.insert(int(torch.randint(len(words) + 1, ())), self._choices[choice])
        return [*(token for word in words for token in word), source[-1]]

    def _words(self, source: list[int]) -> list[Tokens]:
        return [tokens for tokens, _ in joined_tokens(self._tokenizer, source[:-1])]
