import pandas as pd
import pytest

from recipes.mixture import labelled_mixture
from tameez.corpora import splits
from tameez.corpora.loading import has_pairs, load_pairs, load_posts
from tameez.corpora.memes.loading import load_memes
from tameez.corpora.splits import PublicCorpora
from tameez.corpora.tables import TABLES
from tameez.errors import TameezError

NUMBERED = [f"post number {number}" for number in range(300)]


@pytest.fixture
def published(monkeypatch):
    """Small tables in place of the publishers' files. The list says which corpora were fetched."""
    tables = {
        "olid": pd.DataFrame(
            [
                ("In dev.", "dev"),
                ("in test", "test"),
                ("IN TEST!", "dev"),
                ("in dev", "train"),
                ("kept", "train"),
            ],
            columns=["text", "split"],
        ).assign(label=1),
        "davidson": pd.DataFrame(
            {"text": [*NUMBERED, "RT @someone: In test https://t.co/x", "A hard case"], "hate_speech": 0}
        ).assign(label=lambda rows: 1 + rows.index % 2),
        "hatecheck": pd.DataFrame({"text": ["a hard case"], "label": "hateful"}),
        "trac1-hi": pd.DataFrame({"text": ["नमस्ते दोस्त", "dev"], "label": "NAG", "split": ["train", "dev"]}),
        "paradetox": pd.DataFrame(
            {
                "text": [f"damn {text}" for text in NUMBERED],
                "civil": ["pilot rewrite", *map("a {}".format, NUMBERED[1:])],
            }
        ),
        "paradetox-pilot": pd.DataFrame({"text": ["damn pilot"], "civil": ["Pilot rewrite."]}),
    }
    fetched = []
    readers = {name: (TABLES[name][0], lambda _, table=table: table.copy()) for name, table in tables.items()}
    monkeypatch.setattr(splits, "TABLES", readers)
    monkeypatch.setattr(splits, "CORE_TABLES", readers)
    monkeypatch.setattr(splits, "fetch", lambda corpus, folder: fetched.append(corpus))
    return fetched


def texts(name, split):
    return PublicCorpora().rows(name, split)["text"].tolist()


def test_a_held_out_text_of_any_corpus_is_in_no_earlier_split(published):
    assert [texts("olid", split) for split in ("train", "dev", "test")] == [
        ["kept"],
        ["In dev."],
        ["in test"],
    ]
    assert sorted(texts("davidson", "train") + texts("davidson", "dev")) == sorted(NUMBERED)
    assert "pilot rewrite" not in load_pairs("paradetox").split("train")["civil"].tolist()


def test_a_carved_dev_split_is_the_same_everywhere(published):
    assert [int(text.split()[-1]) for text in texts("davidson", "dev")][:5] == [8, 57, 81, 83, 85]


def test_a_test_split_needs_no_other_corpus(published):
    assert load_posts("hatecheck", splits=("test",)).table["hate"].tolist() == [1]
    assert load_pairs("paradetox", splits=("test",)).table["text"].tolist() == ["damn pilot"]
    assert published == ["hatecheck", "paradetox-pilot"]


def test_a_mixture_adds_hindi_in_latin_letters_and_has_no_test_rows(published):
    mixture = labelled_mixture(["trac1-hi", "olid"], PublicCorpora())
    assert mixture.split("train")["text"].tolist() == ["नमस्ते दोस्त", "namaste dost", "kept"]
    assert mixture.split("test").empty


def test_names_are_known_as_pairs_or_posts(published):
    assert (has_pairs("paradetox"), has_pairs("olid")) == (True, False)
    assert load_posts("paradetox").labels == load_posts("davidson").labels == ("offensive",)


@pytest.mark.parametrize(
    ("load", "name", "options", "message"),
    [
        (load_posts, "hatecheck", {}, "testing only"),
        (load_pairs, "paradetox-pilot", {}, "testing only"),
        (load_pairs, "olid", {}, "has no rewrites"),
        (load_posts, "uli", {}, "uli-en, uli-hi"),
        (load_posts, "olid", {"harmless": "0"}, "fixed columns"),
        (load_posts, "olid", {"splits": "test"}, "The splits are"),
        (load_posts, "davidson", {"splits": ("test",)}, "no usable test rows"),
    ],
)
def test_a_corpus_that_cannot_serve_is_refused(published, load, name, options, message):
    with pytest.raises(TameezError, match=message):
        load(name, **options)


@pytest.mark.parametrize("load", [load_posts, load_pairs, load_memes])
@pytest.mark.parametrize("asked", ["test", [], ["validation"]])
def test_every_loader_says_which_splits_there_are(load, asked, tmp_path):
    with pytest.raises(TameezError, match="The splits are train, dev, test"):
        load(tmp_path, splits=asked)
