"""Reviewers' rewrites as training pairs, and the settings that add them to what a normalizer knows."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import pandas as pd

from tameez.classify.retention import rehearsal_posts
from tameez.corpora.datasets import Pairs
from tameez.corpora.own.pairs import split_pairs
from tameez.normalize.recipe import NormalizerRecipe
from tameez.review.consensus import reviewed_posts
from tameez.runtime.config import NormalizerConfig
from tameez.runtime.folder import ModelFolder
from tameez.runtime.normalizer import Normalizer
from tameez.text import lexicon
from tameez.text.escapes import unescaped
from tameez.text.pieces import text_pieces
from tameez.text.sentences import whole_sentences
from tameez.text.view import normalised, view
from tameez.training.recipes import Schedule

_REVIEWS, _REHEARSAL = "reviews", "rehearsal"
_FEWEST_ROWS = 256  # of each of the two, in an epoch


def reviewed_pairs(sheets: Sequence[Path]) -> Pairs | None:
    """The sentences that reviewers reworded, or whose rewrite they accepted. None if there are none."""
    pairs = [
        pair
        for post in reviewed_posts(sheets)
        if post.rewrite
        for pair in _changed_sentences(unescaped(post.text), unescaped(post.rewrite))
    ]
    if not pairs:
        return None
    data = split_pairs(_REVIEWS, list(dict.fromkeys(pairs)))
    data.check_trainable()
    return data


def with_rehearsal(pairs: Pairs, start: Path) -> Pairs:
    """With the starting model's own rewrites of other posts, so that a few pairs do not displace the rest."""
    normalizer, rows = Normalizer(start), []
    for text in rehearsal_posts()[0]:
        pieces = text_pieces(text)
        if any(map(lexicon.is_rude, pieces)):
            outputs = normalizer.candidates(pieces, 1)
            rows += [(_REHEARSAL, "train", text, " ".join(each.pieces)) for each in outputs]
    return Pairs(pd.concat([pairs.table, pd.DataFrame(rows, columns=pairs.table.columns)], ignore_index=True))


def correcting_recipe(pairs: Pairs, start: Path) -> NormalizerRecipe:
    """A low learning rate, as much rehearsal as new rows, and the starting model's fluency head."""
    rows = max(len(pairs.split("train")), _FEWEST_ROWS)
    has_fluency_head = ModelFolder(start, NormalizerConfig).config.judges_fluency
    return NormalizerRecipe(
        fluency_rows=rows if has_fluency_head else 0,
        schedule=Schedule(epochs=5, learning_rate=5e-4, rows_per_epoch={_REVIEWS: rows, _REHEARSAL: rows}),
    )


def _changed_sentences(text: str, rewrite: str) -> Iterator[tuple[str, str]]:
    """A normalizer is given one sentence at a time."""
    old, new = _sentences(text), _sentences(rewrite)
    matcher = SequenceMatcher(None, [*map(normalised, old)], [*map(normalised, new)], autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "replace" and end - start == last - first:
            yield from zip(old[start:end], new[first:last], strict=True)
        elif kind == "replace":
            yield " ".join(old[start:end]), " ".join(new[first:last])


def _sentences(text: str) -> list[str]:
    return [text[words[0].start : words[-1].end] for words in whole_sentences(text, view(text))]
