"""Hindi words read as what they mean in English, which is the language that the encoder was pretrained on."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate

import msgspec
from tokenizers import Tokenizer

from tameez.runtime.folder import ModelFolder
from tameez.text.respelling import skeleton
from tameez.text.view import SOMEONE

GLOSSES = "glosses.json"
_LATIN_WORD = re.compile("[a-z]{5,}")  # a shorter one shares its skeleton with too many others


class Glosses(msgspec.Struct, frozen=True):
    """What to read in a word's place. `by_skeleton` serves spellings that nothing else knows."""

    by_word: Mapping[str, str] = {}
    by_skeleton: Mapping[str, str] = {}

    @classmethod
    def of(cls, folder: ModelFolder) -> "Glosses":
        if GLOSSES not in folder.config.checksums:
            return cls()
        with folder.checking(f"{GLOSSES} cannot be read"):
            return msgspec.json.decode(folder.read(GLOSSES), type=cls)

    def __bool__(self) -> bool:
        return bool(self.by_word or self.by_skeleton)

    def as_files(self) -> dict[str, bytes]:
        return {GLOSSES: msgspec.json.encode(self)} if self else {}

    def token_ids(self, normalised: str, tokenizer: Tokenizer) -> list[int]:
        """What an encoder is given. A head needs one token at least, so no words read as a handle does."""
        return tokenizer.encode(self.applied(normalised, tokenizer) or SOMEONE, add_special_tokens=False).ids

    def aligned_ids(self, words: Sequence[str], tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
        """`token_ids` for the texts of the view's words, and the number of the word that each token reads."""
        glossed = [self.applied(word, tokenizer) for word in words] or [SOMEONE]
        encoded = tokenizer.encode(" ".join(glossed), add_special_tokens=False)
        ends = list(accumulate(len(word) + 1 for word in glossed))
        return encoded.ids, [bisect(ends, end) for _, end in encoded.offsets]

    def applied(self, normalised: str, tokenizer: Tokenizer) -> str:
        if not self:
            return normalised
        return " ".join(self._meaning(word, tokenizer) for word in normalised.split())

    def _meaning(self, word: str, tokenizer: Tokenizer) -> str:
        if word in self.by_word:
            return self.by_word[word]
        if tokenizer.token_to_id(word) is None and _LATIN_WORD.fullmatch(word):
            return self.by_skeleton.get(skeleton(word), word)
        return word
