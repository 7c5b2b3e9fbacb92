"""Pairs and labelled posts as token ids, ready to train a normalizer on."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd
from tokenizers import Tokenizer

from tameez.corpora.datasets import Labelled
from tameez.runtime.normalizer import CIVIL, RUDE, piece_tokens
from tameez.text import lexicon
from tameez.text.pieces import text_pieces, with_ending_of

# A token that a rewrite brings in must be writable; one that it merely keeps could be copied.
_NEW_TOKEN_WEIGHT = 20


@dataclass
class Examples:
    """Rows of token ids, each closed by the end token. Pairs have `targets`, and posts have `styles`."""

    corpora: list[str] = field(default_factory=list)
    sources: list[list[int]] = field(default_factory=list)
    targets: list[list[int]] = field(default_factory=list)
    styles: list[int] = field(default_factory=list)
    civil_words: Counter[str] = field(default_factory=Counter)


class Encoding:
    def __init__(self, tokenizer: Tokenizer, end_id: int, longest: int) -> None:
        self._tokenizer, self._end_id, self._longest = tokenizer, end_id, longest

    def ids(self, pieces: list[str]) -> list[int]:
        tokens = [token for piece in piece_tokens(self._tokenizer, pieces) for token in piece]
        return [*tokens[: self._longest], self._end_id]

    def pairs(self, rows: pd.DataFrame) -> Examples:
        """A rewrite that keeps a rude word, or changes nothing, would teach just that, and is left out."""
        examples = Examples()
        for corpus, text, civil in zip(rows["corpus"], rows["text"], rows["civil"], strict=True):
            before = text_pieces(text)
            after = with_ending_of(before, text_pieces(civil))
            source, target = self.ids(before), self.ids(after)
            fits = 1 < len(source) <= self._longest and len(target) <= self._longest
            if fits and source != target and not any(map(lexicon.is_rude, after)):
                examples.corpora.append(corpus)
                examples.sources.append(source)
                examples.targets.append(target)
                examples.civil_words.update(set(after) - set(before))
        return examples

    def posts(self, data: Labelled, split: str) -> Examples:
        """A post with any label is rude. The civil side is cleared of profanity that its labels missed."""
        examples = Examples()
        rows = data.split(split)
        is_rude = (rows[list(data.labels)] == 1).any(axis=1)
        for corpus, text, rude in zip(rows["corpus"], rows["text"], is_rude, strict=True):
            pieces = text_pieces(text)
            if len(source := self.ids(pieces)) > 1 and (rude or not any(map(lexicon.is_rude, pieces))):
                examples.corpora.append(corpus)
                examples.sources.append(source)
                examples.styles.append(RUDE if rude else CIVIL)
                examples.civil_words.update(() if rude else set(pieces))
        return examples


def writable_tokens(pairs: Examples, posts: Examples, most: int, end_id: int) -> list[int]:
    counts = Counter(token for row in (*pairs.targets, *posts.sources) for token in row)
    for source, target in zip(pairs.sources, pairs.targets, strict=True):
        counts.update(dict.fromkeys(sorted(set(target) - set(source)), _NEW_TOKEN_WEIGHT))
    return sorted({end_id, *(token for token, _ in counts.most_common(most))})
