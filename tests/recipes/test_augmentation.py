import pandas as pd
import pytest

from recipes.generators import augmentation
from recipes.labels import LABELS
from recipes.model_labels import written_cases

MARKED = [
    ("labelled-1", "Lovely day here. {t:I will break your legs}, {o:idiot}"),
    ("labelled-1", "तुम {o:बेवकूफ} हो"),
    ("everyday-tweets", "good morning"),
]


@pytest.fixture
def rows(monkeypatch):
    table = pd.DataFrame(MARKED, columns=["corpus", "text"])
    monkeypatch.setattr("recipes.model_labels.written_table", lambda _: table)
    return written_cases("")


def marked(rows):
    return [
        [(text[span.start : span.end], span.label) for span in spans]
        for text, spans in zip(rows["text"], rows["spans"], strict=True)
    ]


def test_marks_in_a_written_case_become_spans_and_labels(rows):
    assert rows["text"][0] == "Lovely day here. I will break your legs, idiot"
    assert marked(rows)[0] == [("I will break your legs", "threat"), ("idiot", "offensive")]
    assert rows[list(LABELS)].to_numpy().tolist() == [[1, 0, 0, 1, 0], [1, 0, 0, 0, 0], [0] * 5]


def test_spans_follow_their_words_into_latin_letters(rows):
    copies = augmentation.in_latin_letters(rows)
    (((word, _),),) = marked(copies)
    assert copies["text"].item().split()[1] == word and word.startswith("be")


def test_a_cropped_sentence_has_only_its_own_labels(rows):
    cropped = augmentation.cropped_posts(rows)
    assert marked(cropped) == [[], marked(rows)[0]]
    assert cropped["threat"].tolist() == [0, 1]


def test_padding_keeps_labels_and_spans(rows, monkeypatch):
    monkeypatch.setattr(augmentation, "_PADDED_ROWS", 30)
    padded = augmentation.padded_posts(rows)
    assert all("good morning" in text for text in padded["text"])
    assert marked(padded) == marked(rows.loc[padded.index])
