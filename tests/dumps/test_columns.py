import contextlib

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
    assert find_columns(names, rows)[:2] == expected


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
    assert found[:2] == ("After", "n")


@pytest.mark.parametrize("option", ["text_column", "id_column"])
def test_an_unknown_column_lists_the_real_ones(option):
    with pytest.raises(TameezError, match=f"'nope'.*--{option.replace('_', '-')} one of: 'id', 'text'"):
        find_columns(["id", "text"], [["1", POST]], **{option: "nope"})


POSTS = [POST, OTHER, "what a lovely day it is", "see you all at the lake", "the shop is shut on Monday"]
NOT_POSTS = {
    "ids": [str(int(ID) + number) for number in range(5)],
    "labels": ["Hate Speech", "Normal Speech", "Normal Speech", "neither", "Hate Speech"],
    "handles": ["@asha", "@ravi_k", "@meena", "@dev", "@tara"],
    "classes": ["first class", "second class", "first class", "second class", "first class"],
    "names": ["Asha Rao", "Ravi Kumar", "Meena Das", "Dev Patel", "Tara Sen"],
    "user names": ["asha92", "ravi_k", "meena", "dev007", "tara"],
    "key phrases": ["bus route;ticket price", "new library", "lake walk", "tea shop;old town", "school fees"],
}


def found_in(**columns):
    return find_columns(list(columns), zip(*columns.values(), strict=True))


@pytest.mark.parametrize("cells", NOT_POSTS.values(), ids=NOT_POSTS)
def test_a_column_without_running_text_is_never_picked_silently(cells):
    with pytest.raises(TameezError, match="none holds running text"):
        found_in(n=range(5), other=cells)
    assert found_in(other=cells, said=POSTS).text == "said"
    for beside in ({"n": range(5)}, {"said": POSTS}, {"message": POSTS}):
        with contextlib.suppress(TameezError):
            found = found_in(text=cells, **beside)
            assert found.text != "text" or "no running text" in found.doubt


def test_titles_of_one_word_are_read():
    assert found_in(title=["Help", "fool", "Question"], body=POSTS[:3]).several == ["title", "body"]


def test_a_label_under_a_name_for_text_gives_way():
    assert found_in(content=["photo", "video", "photo"], message=POSTS[:3]) == ("message", None, (), None)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (["title", "body"], "body"),
        (["Title", "selftext"], "selftext"),
        (["subject", "said"], "said"),
        (["data.title", "data.selftext"], "data.selftext"),
        (["text", "text.1"], "text"),
        (["content", "message"], "content"),
    ],
)
def test_further_columns_of_posts_are_found(names, text):
    found = find_columns(names, zip(POSTS, reversed(POSTS), strict=True))
    assert (found.text, found.several) == (text, names)


@pytest.mark.parametrize(
    "beside",
    [
        {"title": ["how to make tea at home"] * 5},
        {"title": ["Dr", "Ms", "Dr", "Ms", "Dr"]},
        {"title": POSTS},
        {"bio": POSTS[::-1]},
        {"text": [post[:12] for post in POSTS]},
    ],
)
def test_copies_and_details_are_no_further_posts(beside):
    assert found_in(full_text=POSTS, **beside) == ("full_text", None, (), None)
