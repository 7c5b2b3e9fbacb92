import random

import pandas as pd

from recipes.generators.swaps import swapped_pairs
from recipes.generators.synthetic_pairs import ABUSE_ADDED, LENGTHENED, pair_mixture
from recipes.tables import TrainingCorpora
from tameez.text import lexicon
from tameez.text.pieces import text_pieces


class FewRows(TrainingCorpora):
    """The package's own model-written tables, and three harmless posts for each public one."""

    _held_out = {"dev": set(), "test": set()}  # noqa: RUF012

    def rows(self, name, split):
        if name.startswith("written"):
            return super().rows(name, split).iloc[::10].reset_index(drop=True)
        texts = ["we don't need more rain , thanks !", "kal milte hain yaar", "आज मौसम बहुत अच्छा है"]
        return pd.DataFrame({"text": texts, "l1": 0, "l2": 0, "l3": 0, "label": "NAG"})


def test_made_pairs_differ_by_rude_words_and_leave_the_civil_side_clean(monkeypatch):
    monkeypatch.setattr("recipes.generators.synthetic_pairs._ROWS_FOR_EACH_LANGUAGE", 50)
    table = pair_mixture([ABUSE_ADDED, LENGTHENED], FewRows()).table
    assert table["corpus"].value_counts().to_dict() == {ABUSE_ADDED: 100, LENGTHENED: 100}
    for corpus, text, civil in zip(table["corpus"], table["text"], table["civil"], strict=True):
        before, after = text_pieces(text), text_pieces(civil)
        assert before != after and not any(map(lexicon.is_rude, after))
        if corpus == ABUSE_ADDED:
            assert set(after) < set(before)


def test_a_swapped_word_comes_back_as_a_plain_one():
    posts = ["those folks were late".split(), "he is a person".split()]
    ((rude, civil),) = swapped_pairs(posts, random.Random(0))
    assert civil == "those people were late"
    assert lexicon.terms().keys() & rude.split()[1:-2]
