import pytest

from tameez.corpora.loading import has_pairs, load_posts
from tameez.corpora.prepare.steps import Settings, prepare_corpus
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def first_rows(posts, count=3):
    return {label: posts.table[label].fillna(-1).tolist()[:count] for label in posts.labels}


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"label": [1, 0]}, {}, {"abusive": [1, 0, 1]}),
        ({"Label": ["Yes", "no ", "TRUE", "0.0"]}, {}, {"abusive": [1, 0, 1]}),
        ({"toxic": [1.0, 0.0], "verified": [0, 1]}, {}, {"toxic": [1, 0, 1]}),
        ({"verdict": ["Hate", "Not Hate", "hate", "not-hate"]}, {}, {"hate": [1, 0, 1]}),
        ({"label": ["HOF", "NOT"]}, {}, {"hof": [1, 0, 1]}),
        ({"class": ["hate speech", "neither", "rude"]}, {}, {"hate_speech": [1, 0, 0], "rude": [0, 0, 1]}),
        ({"score": [2, 0, 1]}, {}, {"class_1": [0, 0, 1], "class_2": [1, 0, 0]}),
        ({"label": [2, 0, 1]}, {"harmless": "2"}, {"class_0": [0, 1, 0], "class_1": [0, 0, 1]}),
        ({"label": ["गाली", "ठीक"]}, {"harmless": "ठीक"}, {"गाली": [1, 0, 1]}),
        ({"label": [-1, 1]}, {"harmless": "-1"}, {"abusive": [0, 1, 0]}),
        ({"label": [1, 0]}, {"harmless": "1"}, {"abusive": [0, 1, 0]}),
        ({"is_civil": [True, False]}, {}, {"abusive": [0, 1, 0]}),
        ({"insult": [1, 0], "threat": [0, None, 1]}, {}, {"insult": [1, 0, 1], "threat": [0, -1, 1]}),
        ({"l1": [1, 0], "l2": [0, 1], "is_retweet": [0, 1]}, {}, {"l1": [1, 0, 1], "l2": [0, 1, 0]}),
        ({"a": [1, 0], "B": [0, 1]}, {"label_columns": ["b"]}, {"b": [0, 1, 0]}),
        ({"label": ["text", "ok", "split"]}, {}, {"split_label": [0, 0, 1], "text_label": [1, 0, 0]}),
    ],
)
def test_labels_as_people_write_them(table, texts, columns, options, expected):
    path = table({"tweet": texts, "id": range(100, 160)} | columns)
    posts = load_posts(path, **options)
    assert first_rows(posts) == expected
    assert posts.table["text"].tolist() == texts
    assert not has_pairs(path)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mine.xlsx", {}),
        ("mine.parquet", {}),
        ("mine.jsonl", {}),
        ("mine.csv.gz", {"index": True}),
        ("mine.txt", {"sep": "\t", "encoding": "utf-16"}),
        ("mine.tsv", {"sep": ";", "header": False}),
    ],
)
def test_every_form_gives_the_same_data(table, texts, name, options):
    columns = {"text": texts, "label": [1, 0]}
    assert load_posts(table(columns, name, **options)).digest() == load_posts(table(columns)).digest()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {}, "No column .* looks like labels"),
        ({"topic": ["a", "b"], "mood": ["c", "d"]}, {}, "one or more of: 'topic', 'mood'"),
        ({"label": [0, 1]}, {"label_columns": ["lable"]}, "no column 'lable'"),
        ({"label": ["red", "blue"]}, {}, "--harmless one of: 'blue', 'red'"),
        ({"label": ["ok", "rude"]}, {"harmless": "fine"}, "No row .* is 'fine'"),
        ({"label": [0, 1]}, {"harmless": "fine"}, "No row .* is 'fine'"),
        ({"label": [1]}, {}, "Only one class"),
        ({"label": ["hate"]}, {}, "Only one class"),
        ({"label": ["normal"]}, {}, "Only one class"),
        ({"label": [None]}, {"label_columns": ["label"]}, "Too few rows"),
        ({"label": [0, 1] * 29 + [0, 11]}, {}, r"mine.csv.*61: unknown label '11'"),
        ({"label": ["yes", "no", "yes", "no", "maybe"]}, {}, "unknown label 'maybe'"),
        ({"label": ["ok", "offensive"] * 7 + ["ofensive"]}, {}, "unknown label 'ofensive'"),
        ({"label": [0.2, 0.9]}, {}, "not one class"),
        ({"label": range(60)}, {}, "60 different values"),
        ({"label": [0, 1], "split": ["train", "tset"]}, {}, "'tset' is not train, dev or test"),
        ({"label": [0, 1], "split": ["test"]}, {}, "Too few rows"),
    ],
)
def test_doubts_and_mistakes_are_refused(table, texts, columns, options, message):
    with pytest.raises(TameezError, match=message):
        load_posts(table({"text": texts} | columns), **options)


def test_class_0_is_not_taken_as_harmless_where_it_is_the_rude_one(table, texts):
    rude_first = [text + " idiot" * (at % 3 < 2) for at, text in enumerate(texts)]
    with pytest.raises(TameezError, match="--harmless"):
        load_posts(table({"text": rude_first, "class": [0, 1, 2]}))


def test_the_split_is_stratified_keeps_near_duplicates_together_and_ignores_row_order(table, texts):
    texts = [*texts[:40], *(f"{text} too" for text in texts[:20])]
    posts = load_posts(table({"text": texts, "label": [1, 0]})).table
    assert posts.groupby("split")["abusive"].agg(["size", "sum"]).to_numpy().tolist() == [
        [6, 3],
        [6, 3],
        [48, 24],
    ]
    assert posts["split"][:20].tolist() == posts["split"][40:].tolist()
    backwards = load_posts(table({"text": texts[::-1], "label": [0, 1]})).table
    assert backwards["split"].tolist() == posts["split"].tolist()[::-1]


def test_posts_from_one_template_are_still_split(table):
    texts = [f"this is one and the same long sentence, number {number}" for number in range(60)]
    with pytest.warns(UserWarning, match="will flatter"):
        posts = load_posts(table({"text": texts, "label": [1, 0]}))
    assert len(posts.split("dev")) == 6


def test_a_users_split_is_kept_with_a_dev_split_carved_and_test_texts_out_of_training(table, texts):
    texts[0] = texts[-1].upper()
    posts = load_posts(table({"text": texts, "label": [1, 0], "Split": ["Training"] * 50 + ["test"] * 10}))
    assert posts.split("test")["text"].tolist() == texts[50:]
    assert sorted([*posts.split("train")["text"], *posts.split("dev")["text"]]) == sorted(texts[1:50])
    assert 4 <= len(posts.split("dev")) <= 6


def test_a_file_that_is_only_tested_on_is_all_test_rows_however_few(table, texts):
    posts = load_posts(table({"text": [texts[0]] * 2, "label": ["hate"]}), splits=("test",))
    assert first_rows(posts) == {"hate": [1, 1]}
    with_splits = table({"text": texts, "label": [0], "split": ["train", "test", "dev"]})
    assert load_posts(with_splits, splits=("test",)).table["text"].tolist() == texts[1::3]


def test_dropped_rows_are_counted(table, texts):
    columns = {
        "text": [*texts, " ", "no label here", texts[0], texts[1]],
        "label": [1, 0] * 30 + [1, None, 1, 1],
    }
    with pytest.warns(UserWarning, match="left out 5 of 64 rows") as warned:
        assert len(load_posts(table(columns)).table) == 59
    assert "2 conflicting labels, 1 empty, 1 unlabelled, 1 duplicate" in str(warned[-1].message)


def test_a_prepared_folder_keeps_its_splits(table, texts, tmp_path):
    dump = Dump(table({"text": texts, "label": ["ok", "hate", "threat"]}))
    prepare_corpus(dump, tmp_path / "corpus", Settings(seed=5))
    posts = load_posts(tmp_path / "corpus")
    assert posts.labels == ("hate", "threat")
    assert posts.split("test")["text"].tolist() == [
        post.text for post in Dump(tmp_path / "corpus/test.jsonl")
    ]
    assert set(posts.table.query("threat == 1")["text"]) == set(texts[2::3])
    with pytest.raises(TameezError, match="fixed columns"):
        load_posts(tmp_path / "corpus", label_columns=["script"])


def test_a_column_may_be_asked_for_by_a_number(table, texts):
    path = table({"text": texts, "label": ["ok", "hate"], "spam": [0, 0, 1]})
    assert load_posts(path, label_columns=[3]).labels == ("spam",)


def test_naming_the_labels_shows_the_header(table, texts):
    path = table({"What was said": texts, "Our verdict": ["offensive", "not offensive"]}, "mine.xlsx")
    posts = load_posts(path, label_columns="Our verdict")
    assert (posts.table["text"].tolist(), first_rows(posts)) == (texts, {"offensive": [1, 0, 1]})


def test_a_class_given_for_a_column_makes_no_header(table, texts):
    with pytest.raises(TameezError, match="no column 'hate'"):
        load_posts(table({1: texts, 2: ["hate", "ok"]}, header=False), label_columns="hate")


def test_escaped_posts_are_learnt_as_they_were_typed(table, texts):
    typed = [f"{text} बहुत अच्छा" for text in texts]
    saved = table({"text": [str(text.encode()) for text in typed], "label": [1, 0]})
    assert sorted(load_posts(saved).table["text"]) == sorted(typed)
