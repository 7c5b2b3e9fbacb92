import json
from collections import Counter

import pytest

from tameez.corpora.prepare.folder import load_corpus
from tameez.errors import TameezError


def test_every_row_is_accounted_for(table, prepare, folder, labels_by_text):
    rows = [
        ["text", "label"],
        ["the bus is late", "0"],
        ["RT @desk: The bus is LATE! https://t.co/x", "0"],
        ["the bus is late.", "1"],
        ["तुम बेकार हो", "1"],
        ["people differ on this one", "0"],
        ["People differ on this one!", "1"],
        ["@desk https://t.co/x", "1"],
        ["", "0"],
        ["long " * 20_001, "0"],
        ["nobody scored this", ""],
    ]
    statistics = prepare(table(rows))
    assert labels_by_text() == {"the bus is late": "0", "तुम बेकार हो": "1"}
    dropped = [json.loads(line) for line in (folder / "dropped.jsonl").read_bytes().splitlines()]
    reasons = (
        ["duplicate"] * 2 + ["conflicting_labels"] * 2 + ["too_short", "empty", "too_long", "unlabelled"]
    )
    assert [record["reason"] for record in dropped] == reasons
    assert dropped[0]["id"] == "1"  # the position from 0, as in the results of detox
    assert (statistics.read, statistics.kept) == (10, 2)
    assert statistics.table("script")["train"] == {"devanagari": 1, "latin": 1}
    assert statistics.table("label")["duplicate"] == {"0": 1, "1": 1, "(no label)": 0}


def test_the_paper_preset_shows_the_hindi_that_it_drops(table, prepare, sentences):
    rows = [["text", "label"], ["यह पूरी पोस्ट हिंदी में लिखी है", 0], *zip(sentences(2), "01", strict=True)]
    assert prepare(table(rows), preset="paper").table("script")["too_short"] == {"devanagari": 1, "latin": 0}


def test_json_records_may_be_broken_or_lack_a_label(tmp_path, prepare, labels_by_text):
    lines = ['{"text": "no label here"}', '{"text": "cut', '{"text": "tea time", "Label": true}']
    lines.append('{"text": "half \\ud83d", "Label": false}')
    (tmp_path / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    assert list(prepare(tmp_path / "a.jsonl").table("label")) == ["train", "unreadable", "unlabelled"]
    assert labels_by_text() == {"tea time": "true", "half \ufffd": "false"}


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "1.0", " 1,00", "१", "0", "0.00E+00", "N/A"], ("0", "1")),
        (["10", "2", "-1"], ("-1", "2", "10")),
        (["Hate", "hate ", "None"], ("hate", "none")),
    ],
)
def test_a_class_is_one_however_it_is_spelled(table, prepare, sentences, folder, labels, classes):
    prepare(table([["Tweet", "CLASS"], *zip(sentences(len(labels)), labels, strict=True)]))
    assert load_corpus(folder).classes == classes


@pytest.mark.parametrize("column", ["Verdict", "verdict", "2"])
def test_a_label_column_is_given_by_name_or_position(table, prepare, labels_by_text, column):
    prepare(
        table([["text", "Verdict", "label"], ["tea time", "a", 0], ["bus stop", "b", 0]]), label_column=column
    )
    assert labels_by_text() == {"tea time": "a", "bus stop": "b"}


def test_merging_comes_before_duplicates_are_judged(table, prepare, labels_by_text):
    prepare(table([["text", "score"], ["go away", 2], ["Go away!", 1], ["come in", 0]]), merge=True)
    assert labels_by_text() == {"go away": "1", "come in": "0"}


def test_near_duplicates_share_a_split(table, prepare, sentences, folder):
    texts = sentences(100)
    rows = [[text + tag, number % 2] for number, text in enumerate(texts) for tag in ("", " #again")]
    assert prepare(table([["text", "label"], *rows])).near_duplicates == 200
    for split, size in {"train": 80, "dev": 10, "test": 10}.items():
        copies = Counter(text.removesuffix(" #again") for text in load_corpus(folder).splits[split].texts)
        assert list(copies.values()) == [2] * size


def test_a_users_split_is_kept_and_its_leaks_are_told(table, prepare, sentences, folder, warned):
    twice, similar, alone, blank = sentences(4)
    rows = [[twice, 0, "train"], [twice, 0, "Test"], [similar, 1, "train"], [similar + " too", 1, "val"]]
    rows += [[alone, 0, "training"], [blank, 0, ""]]
    statistics = prepare(table([["text", "label", "fold"], *rows]), split_column="fold")
    texts = {split: examples.texts for split, examples in load_corpus(folder).splits.items()}
    assert texts == {"train": [similar, alone], "dev": [similar + " too"], "test": [twice]}
    assert "no_split" in statistics.table("label")
    assert "1 group(s) of near-duplicates" in warned[0]
    assert "The dev split has no posts labelled '0'." in warned


@pytest.mark.parametrize(
    ("header", "cells", "settings", "message"),
    [
        ("likes", "01", {}, "no labels.*'likes'.*--sheet"),
        ("label", "01", {"label_column": "verdict"}, "no column 'verdict'.*'label'"),
        ("label", "01", {"split_column": "fold"}, "no column 'fold'"),
        ("label", "01", {"split_column": "label"}, "the split '0' is not"),
        ("label", ["0", "0.75"], {}, "posts.csv:3: the label '0.75'"),
        ("label", range(51), {}, "51 different values"),
        ("label", "00", {}, "another class"),
        ("label", ["", ""], {}, "Every post was dropped .2 unlabelled"),
        ("label", "ab", {"merge": True}, "--merge joins"),
        ("score", "07", {}, "the score '7' is not"),
    ],
)
def test_a_doubt_stops_the_run_with_its_cause(
    table, prepare, sentences, folder, header, cells, settings, message
):
    with pytest.raises(TameezError, match=message):
        prepare(table([["text", header], *zip(sentences(len(cells)), cells, strict=True)]), **settings)
    assert not folder.exists()


def test_two_label_columns_are_not_guessed_between(table, prepare):
    with pytest.raises(TameezError, match="--label-column one of: 'label', 'class'"):
        prepare(table([["text", "label", "class"], ["tea time", 0, 1]]))
