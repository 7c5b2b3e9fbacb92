import pytest


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        ("1,??? ???? ?? @someone", "question marks"),
        ("1,?????? ??????", "question marks"),
        ("1,caf\ufffd", "cut in two"),
        ("1,RT @someone: this goes on and…", "cut short"),
        ("1.23457E+18,hello", "rounded"),
        ("1790123456789010000,hello", "rounded"),
    ],
)
def test_earlier_harm_is_pointed_out_once_and_no_row_is_dropped(read, cells, warning):
    result = read("id,text\n" + f"{cells}\n" * 4, "x.csv")
    assert result.pairs == [tuple(cells.split(","))] * 4
    assert len(result.warnings) == 1 and warning in result.warned


def test_sound_posts_raise_no_warning(read):
    rows = ["1790123456789010000,what??? really???", "1790123456789012345,???", "3e10,well…"]
    assert read("\n".join(["id,text", *rows])).warnings == []
