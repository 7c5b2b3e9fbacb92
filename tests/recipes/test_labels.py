import pandas as pd
import pytest

from recipes.labels import LABELS, RULES, labelled
from recipes.tables import DATA, written_table
from tameez.corpora.sources import source
from tameez.corpora.tables import TABLES

MILD, RUDE = "the bus is late", "the fucking bus is late"


def marks(table):
    """Each row as offensive, hate, sexist, threat and sexual, with - where masked."""
    return [
        "".join("-" if pd.isna(value) else str(int(value)) for value in row)
        for row in table[list(LABELS)].to_numpy()
    ]


@pytest.mark.parametrize(
    ("corpus", "row", "expected"),
    [
        ("olid", {"text": MILD, "label": 0}, ["00000"]),
        ("olid", {"text": RUDE, "label": 0}, []),
        ("olid", {"text": RUDE, "label": 1}, ["1----"]),
        ("uli-en", {"text": RUDE, "l1": 0, "l2": 0, "l3": 0}, ["--0--"]),
        ("uli-en", {"text": MILD, "l1": 1, "l2": 0, "l3": float("nan")}, ["--1--"]),
        ("edos", {"text": MILD, "label_sexist": "sexist", "vector": "1.1"}, ["--11-"]),
        ("davidson", {"text": RUDE, "label": 0, "hate_speech": 2}, ["1----"]),
        ("davidson", {"text": RUDE, "label": 0, "hate_speech": 3}, ["11---"]),
        ("trac1-en", {"text": MILD, "label": "OAG"}, []),
        ("paradetox", {"text": RUDE, "civil": MILD}, ["10000", "00000"]),
        ("written-contrasts", {"text": MILD, "labels": "hate"}, ["-1000"]),
    ],
)
def test_what_a_row_teaches(corpus, row, expected):
    assert marks(labelled(corpus, pd.DataFrame([row]))) == expected


def test_no_test_only_corpus_has_rules_for_training():
    for_testing = {name for name, (corpus, _) in TABLES.items() if source(corpus).use == "test"}
    assert {"hatecheck", "comma-hi"} <= for_testing
    assert not {*for_testing, "behaviours"} & set(RULES)
    labelled_from = {
        corpus for file in DATA.glob("labels-*.tsv") for corpus in written_table(file.name)["corpus"]
    }
    assert labelled_from and not for_testing & labelled_from
