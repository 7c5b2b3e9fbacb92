import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.diff import PROTECTED, edits_between
from tameez.text.edits import Edit, apply_edits


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("The bad bus left.", [Edit(8, 12, "bad")]),
        ("The bus left.", [Edit(7, 12, "")]),
        ("The damn bus left.", []),
        ("", [Edit(4, 23, "")]),
    ],
)
def test_only_what_differs_is_edited(wording, expected):
    assert edits_between("Hi. The damn bus left. Bye.", 4, 22, wording) == expected


parts = st.sampled_from(
    ["the", "bus", "है", "don't", ",", "😩", "<br>", "@a", "https://t.co/x ", " ", " ", "\n"]
)
texts = st.lists(parts, max_size=10).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, texts.filter(bool))
def test_the_edits_give_the_wording_and_never_start_or_end_inside_an_entity(text, wording):
    post = f"One. {text} Two."
    edits = edits_between(post, 5, 5 + len(text), wording)
    assert apply_edits(post, edits) == f"One. {wording} Two."
    cuts = [at for edit in edits for at in (edit.start, edit.end)]
    assert cuts == sorted(cuts)
    assert not any(found.start() < at < found.end() for found in PROTECTED.finditer(post) for at in cuts)
