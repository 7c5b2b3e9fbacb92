from types import SimpleNamespace

import pytest

from tameez.pipeline.candidates import Candidates
from tameez.text.changes import Change
from tameez.text.view import view

REPLACEMENTS = {"idiot": {"person"}, "moron": {"person"}, "stupid": {"bad"}, "drumpf": {"donald"}}


@pytest.mark.parametrize(
    ("replacements", "gone", "added", "is_allowed"),
    [
        (REPLACEMENTS, "stupid", "bad", True),
        (REPLACEMENTS, "stupid", "person", False),
        (REPLACEMENTS, "dolt", "person", True),
        (REPLACEMENTS, "dolt", "donald", False),
        ({}, "dolt", "anything", True),
    ],
)
def test_a_word_gets_its_own_stand_ins_or_else_the_stock_ones(
    monkeypatch, replacements, gone, added, is_allowed
):
    monkeypatch.setattr("tameez.pipeline.candidates.STOCK_WORDS", 2)
    candidates = Candidates(None, SimpleNamespace(replacements=replacements), None)
    assert candidates._is_attested(view(f"that {gone}"), Change(1, 2, [added])) == is_allowed
