import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.edits import apply_edits
from tameez.text.spans import MASK, Span, masking_edits


@pytest.mark.parametrize(
    ("places", "masked"),
    [
        ([], "one two, three\nfour"),
        ([(9, 14), (0, 3)], "**** two, ****\nfour"),
        ([(0, 3), (4, 7)], "****, three\nfour"),
        ([(0, 14), (4, 7)], "****\nfour"),
        ([(4, 7), (9, 14), (15, 19)], "one ****, ****\n****"),
    ],
)
def test_spans_share_a_mask_only_where_they_overlap_or_spaces_part_them(places, masked):
    text = "one two, three\nfour"
    assert apply_edits(text, masking_edits(text, [Span(*place, "offensive") for place in places])) == masked


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text("ab \n🙂", min_size=30, max_size=30), st.lists(st.tuples(st.integers(0, 24), st.integers(1, 6)))
)
def test_masks_are_in_order_and_cover_the_spans_and_nothing_else_but_spaces(text, places):
    edits = masking_edits(text, [Span(start, start + length, "hate") for start, length in places])
    abusive = {at for start, length in places for at in range(start, start + length)}
    covered = [at for edit in edits for at in range(edit.start, edit.end)]
    assert covered == sorted(set(covered))
    assert abusive <= set(covered)
    assert {text[at] for at in set(covered) - abusive} <= {" "}
    assert {edit.replacement for edit in edits} <= {MASK}
