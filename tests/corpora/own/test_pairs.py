import pytest

from tameez.corpora.loading import has_pairs, load_pairs
from tameez.errors import TameezError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def rude(texts):
    return [f"idiot {text}" for text in texts]


@pytest.mark.parametrize(
    "names",
    [
        ("text", "civil"),
        ("toxic", "neutral"),
        ("Toxic Comment", "Non-toxic Comment"),
        ("source", "target"),
        ("tweet", "rewrite"),
        ("rude", "text"),
        ("first", "second"),
    ],
)
@pytest.mark.parametrize("file", ["mine.csv", "mine.jsonl"])
def test_the_two_sides_are_found_in_either_order(table, texts, rude, names, file):
    sides = list(zip(names, (rude, texts), strict=True))
    for columns in (sides, sides[::-1]):
        path = table(dict(columns), file)
        assert has_pairs(path)
        pairs = load_pairs(path).table
        assert (pairs["text"].tolist(), pairs["civil"].tolist()) == (rude, texts)


def test_a_file_without_a_header_loses_no_pair(table, texts, rude):
    assert (
        load_pairs(table({1: rude, 2: texts}, "mine.tsv", sep="\t", header=False)).table["civil"].tolist()
        == texts
    )


def test_several_rewrites_of_a_text_share_its_split(table, texts, rude):
    columns = {
        "toxic": rude,
        "neutral1": texts,
        "neutral2": [f"well {text}" for text in texts[:30]] + [None] * 30,
    }
    pairs = load_pairs(table(columns)).table
    assert len(pairs) == 90
    assert pairs.drop_duplicates(["text", "split"])["split"].value_counts().tolist() == [48, 6, 6]


def test_sides_that_are_told_by_their_words_are_named(table, texts, rude):
    with pytest.warns(UserWarning, match="from column 'two', and their rewrites from 'one'"):
        load_pairs(table({"one": texts, "two": rude}))


def test_sides_that_look_alike_must_be_named(table, texts):
    path = table({"one": texts, "two": texts[::-1]})
    with pytest.raises(TameezError, match="--text-column and --civil-column one each of: 'one', 'two'"):
        load_pairs(path)
    for options in ({"text_column": "two"}, {"civil_column": "1"}):
        assert load_pairs(path, **options).table["civil"].tolist() == texts


def test_a_few_pairs_can_be_tested_on_but_not_trained_on(table, texts, rude):
    path = table({"text": rude[:4], "civil": [*texts[:3], ""]})
    with pytest.warns(UserWarning, match="left out 1 of 4 rows"):
        assert load_pairs(path, splits=("test",)).table["civil"].tolist() == texts[:3]
    with pytest.raises(TameezError, match="Too few rows"):
        load_pairs(path)


def test_naming_the_rewrites_shows_the_header(table, texts, rude):
    path = table({"What was said": rude, "What we would say": texts}, "mine.xlsx")
    pairs = load_pairs(path, civil_column="What we would say").table
    assert (pairs["text"].tolist(), pairs["civil"].tolist()) == (rude, texts)
