"""Between a sentence and a pretrained model's token ids, alike in training and at run time."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from tameez.text.plain import PlainText
from tameez.text.view import Word

_STRONGEST_MARK = 0.5  # of the mask's embedding. More would drown the token's own.


class Subwords:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        tokenizer.encode_special_tokens = True  # so that a post cannot type one

    def plain(self, sentence: str) -> PlainText:
        """What the vocabulary cannot spell is hidden, so it comes through as it was."""
        rare = (each for each in set(sentence) if not (each.isascii() and each.isalnum()))
        return PlainText(sentence, {each for each in rare if self.text(self.ids(each)) != each})

    def ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def abuse(self, plain: PlainText, by_character: np.ndarray) -> list[float]:
        """How strongly to mark each token. It is relative to the worst, so a mild sentence has marks too."""
        offsets = self.tokenizer.encode(plain.text, add_special_tokens=False).offsets
        scores = by_character[[plain.places[max(end - 1, 0)][0] for _, end in offsets]]
        return (_STRONGEST_MARK * scores / scores.max(initial=1e-6)).tolist()

    def text(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids).strip()


def character_scores(text: str, words: Sequence[Word], scores: Sequence[float]) -> np.ndarray:
    """Each character has the score of its word."""
    found = np.zeros(len(text), np.float32)
    for word, score in zip(words, scores, strict=True):
        found[word.start : word.end] = np.maximum(found[word.start : word.end], score)
    return found
