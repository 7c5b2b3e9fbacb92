"""The systems that are scored on rewriting, each a function from a post to its rewrite."""

from collections.abc import Callable

from tameez.corpora.datasets import Labelled, Pairs
from tameez.errors import TameezError
from tameez.metrics.rewriting import Rewrite
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.seq2seq import Seq2Seq
from tameez.text import lexicon
from tameez.text.edits import Edit, apply_edits
from tameez.text.pieces import all_pieces, text_pieces
from tameez.text.sentences import sentences
from tameez.text.view import view

Rewriter = Callable[[str], str | None]
RAW_BEAM_WIDTH = 4


def raw_rewriter(normalizer: Normalizer | Seq2Seq, in_view: bool = True) -> Rewriter:
    """The network's likeliest output for every sentence: no classifier, no lexicon and no checks.

    A Bi-GRU can only write in the normalised view. A pretrained model's output is put in it if `in_view`.
    """
    if isinstance(normalizer, Seq2Seq):
        return lambda text: (as_read if in_view else str)(_greedy(normalizer, text))

    def rewrite(text: str) -> str:
        pieces = []
        for sentence in sentences(text, view(text)):
            candidates = normalizer.candidates(all_pieces(sentence), RAW_BEAM_WIDTH, avoid_rude_words=False)
            pieces += candidates[0].pieces if candidates else []
        return " ".join(pieces)

    return rewrite


def _greedy(model: Seq2Seq, text: str) -> str:
    places = [(words[0].start, words[-1].end) for words in sentences(text, view(text))]
    return apply_edits(text, [Edit(start, end, model.greedy(text[start:end])) for start, end in places])


def as_read(text: str) -> str:
    """The post as a normalizer reads it, which is what a raw output that copies looks like."""
    return " ".join(text_pieces(text))


def without_listed_words(text: str) -> str:
    return " ".join(piece for piece in text_pieces(text) if piece not in lexicon.terms())


def posts_to_rewrite(data: Labelled | Pairs, split: str) -> list[Rewrite]:
    """The rude posts of a split, with their references if there are any, and no output yet."""
    if isinstance(data, Pairs):
        references = data.split(split).groupby("text", sort=False)["civil"].agg(list)
        cases = [Rewrite(str(text), None, civil) for text, civil in references.items()]
    else:
        cases = [Rewrite(text, None) for text in data.merged().split(split).query("abusive == 1")["text"]]
    if not cases:
        raise TameezError(f"The {split} split holds no abusive posts. Choose another split or corpus.")
    return cases


def rewritten(cases: list[Rewrite], rewriter: Rewriter, *, raw: bool) -> list[Rewrite]:
    """Raw outputs are in the normalised view, so their texts and references are brought into it too."""
    shown = as_read if raw else str
    return [Rewrite(shown(case.text), rewriter(case.text), [*map(shown, case.references)]) for case in cases]
