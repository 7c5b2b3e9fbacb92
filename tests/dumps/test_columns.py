import pytest

from tameez.dumps.columns import find_columns
from tameez.errors import TameezError

POST, OTHER = "the bus was late again today", "kal milte hain, chai ke saath"
ID, NEXT_ID = "1790000000000000123", "1790000000000000456"


@pytest.mark.parametrize(
    ("names", "rows", "expected"),
    [
        (["ID", "Tweet Text"], [["1", POST]], ("Tweet Text", "ID")),
        (["id", "tweet_id", "text"], [["0", ID, POST]], ("text", "tweet_id")),
        (["id", "id_str", "text", "full_text"], [[1, "1", "the bus", POST]], ("full_text", "id_str")),
        (["tweet", "content"], [["https://x.com/a/status/1", POST]], ("content", None)),
        (["comments", "said"], [["12", POST]], ("said", None)),
        (["text", "comment"], [[POST, OTHER]], ("text", None)),
        (["text", "bio"], [[None, POST], [float("nan"), OTHER]], ("text", None)),
        (["text", "label"], [["NA", "not abusive"]], ("text", None)),
        (["when", "said"], [["Mon Apr 06 22:19:45 PDT 2009", "so cold"]], ("said", None)),
        (["key", "user_id", "text"], [[ID, ID, POST], [NEXT_ID, NEXT_ID, OTHER]], ("text", "key")),
        (["a", "b", "text"], [[ID, ID, POST], [NEXT_ID, NEXT_ID, OTHER]], ("text", None)),
        (["case_id", "group_id", "text"], [["a", "x", POST], ["b", "x", OTHER]], ("text", "case_id")),
        ([0, 1], [{0: 5, 1: POST}], (1, None)),
        (["anything"], [["hi"]], ("anything", None)),
    ],
)
def test_columns_are_found_by_name_or_content(names, rows, expected):
    assert find_columns(names, rows) == expected


@pytest.mark.parametrize("names", [["text", "tweet"], ["before", "after"]])
def test_doubt_lists_the_candidates(names):
    with pytest.raises(TameezError, match=f"--text-column one of: '{names[0]}', '{names[1]}'\\."):
        find_columns(["id", *names], [["1", POST, OTHER]])


def test_a_table_without_text_is_refused():
    with pytest.raises(TameezError, match=r"No column looks like.*'id', 'label'"):
        find_columns(["id", "label"], [["1", "OFF"]])


@pytest.mark.parametrize("asked", ["After", "after", "3"])
def test_a_column_is_asked_for_by_name_or_position(asked):
    found = find_columns(["n", "Before", "After"], [], text_column=asked, id_column="N")
    assert found == ("After", "n")


@pytest.mark.parametrize("option", ["text_column", "id_column"])
def test_an_unknown_column_lists_the_real_ones(option):
    with pytest.raises(TameezError, match=f"'nope'.*--{option.replace('_', '-')} one of: 'id', 'text'"):
        find_columns(["id", "text"], [["1", POST]], **{option: "nope"})
