import pandas as pd
import pytest

from recipes.labels import LABELS, RULES, labelled
from recipes.tables import WRITTEN_TABLES
from tameez.corpora.tables import TABLES

MILD, RUDE = "the bus is late", "the fucking bus is late"


def marks(table):
    """Each row as offensive, hate, sexist and threat, with - where masked."""
    return [
        "".join("-" if pd.isna(value) else str(int(value)) for value in row)
        for row in table[list(LABELS)].to_numpy()
    ]


@pytest.mark.parametrize(
    ("corpus", "row", "expected"),
    [
        ("olid", {"text": MILD, "label": 0}, ["0000"]),
        ("olid", {"text": RUDE, "label": 0}, []),
        ("olid", {"text": RUDE, "label": 1}, ["1---"]),
        ("uli-en", {"text": RUDE, "l1": 0, "l2": 0, "l3": 0}, ["--0-"]),
        ("uli-en", {"text": MILD, "l1": 1, "l2": 0, "l3": float("nan")}, ["--1-"]),
        ("edos", {"text": MILD, "label_sexist": "sexist", "vector": "1.1"}, ["--11"]),
        ("davidson", {"text": RUDE, "label": 0, "hate_speech": 2}, ["1---"]),
        ("davidson", {"text": RUDE, "label": 0, "hate_speech": 3}, ["11--"]),
        ("trac1-en", {"text": MILD, "label": "OAG"}, []),
        ("paradetox", {"text": RUDE, "civil": MILD}, ["1000", "0000"]),
        ("written-contrasts", {"text": MILD, "labels": "hate"}, ["-100"]),
    ],
)
def test_what_a_row_teaches(corpus, row, expected):
    assert marks(labelled(corpus, pd.DataFrame([row]))) == expected


def test_no_test_only_corpus_has_rules_for_training():
    assert {*TABLES, *WRITTEN_TABLES} - set(RULES) == {
        "behaviours",
        "hatecheck",
        "hatecheck-hin",
        "paradetox-pilot",
        "mukherjee-hi",
    }
