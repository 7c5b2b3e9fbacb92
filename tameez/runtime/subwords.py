"""Between a sentence and a pretrained model's token ids, alike in training and at run time."""

from collections.abc import Sequence

from tokenizers import Tokenizer

from tameez.text.plain import PlainText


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

    def text(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids).strip()
