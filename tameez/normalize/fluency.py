"""Teaching the encoder to notice a broken sentence, by corrupting fluent ones as a careless rewrite would."""

from collections import Counter

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tameez.normalize.examples import Examples
from tameez.normalize.model import NormalizerNetwork
from tameez.runtime.normalizer import joined_tokens
from tameez.training.batching import padded

_WORDS_FOR_EACH_BREAK = 7
_SWAPPED = 0.3  # of breaks; the others drop a word or two
_SUBSTITUTES = 150

Tokens = tuple[int, ...]


class Corrupter:
    def __init__(self, tokenizer: Tokenizer, pairs: Examples, end_id: int) -> None:
        self._tokenizer, self._end_id = tokenizer, end_id
        brought_in: Counter[Tokens] = Counter()
        for source, target in zip(pairs.sources, pairs.targets, strict=True):
            brought_in.update(sorted(set(self._words(target)) - set(self._words(source))))
        self._substitutes = [word for word, _ in brought_in.most_common(_SUBSTITUTES)]

    def corrupted(self, sentence: list[int]) -> tuple[list[int], list[int]]:
        """Token ids, and 1 for each that follows a gap or starts a misplaced word. Draws from torch."""
        words = self._words(sentence)
        ids: list[int] = []
        marks, gap, at = [], 0, 0
        draws = torch.rand(len(words), 3).tolist()
        while at < len(words):
            word, (whether, kind, which) = words[at], draws[at]
            at += 1
            if whether < 1 / _WORDS_FOR_EACH_BREAK and self._is_wordlike(word):
                gap = 1
                if kind > _SWAPPED or not self._substitutes:
                    at += which < 0.25
                    continue
                word = self._substitutes[int(which**2 * len(self._substitutes))]
            ids += word
            marks += [gap] + [0] * (len(word) - 1)
            gap = 0
        return [*ids, self._end_id], [*marks, gap]

    def _words(self, sentence: list[int]) -> list[Tokens]:
        return [tokens for tokens, _ in joined_tokens(self._tokenizer, sentence[:-1])]

    def _is_wordlike(self, word: Tokens) -> bool:
        return (self._tokenizer.id_to_token(word[0]) or " ")[0].isalpha()


def fluency_loss(network: NormalizerNetwork, corrupter: Corrupter, sentences: list[list[int]]) -> Tensor:
    device = network.writable.device
    rows, marks = zip(*map(corrupter.corrupted, sentences), strict=True)
    ids, mask = padded(rows, device)
    logits = network.breaks(ids, mask).float()
    return binary_cross_entropy_with_logits(logits[mask > 0], padded(marks, device)[0][mask > 0].float())
