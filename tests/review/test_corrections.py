from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.review.corrections import edits_between
from tameez.text.edits import apply_edits

texts = st.lists(
    st.sampled_from(["a", "bus", " ", "  ", "\n", "\r\n", ",", "कि", "ि", "👩‍👧", "\ud83c"]), max_size=12
).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts, texts)
def test_edits_give_the_wording(text, wording):
    edits = edits_between(text, wording)
    assert apply_edits(text, edits) == wording
    assert bool(edits) == (text != wording)
