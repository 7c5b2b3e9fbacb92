import json

import pytest

from tameez import Detoxifier, TameezError, evaluate_normalizer
from tameez.benchmark.heat_map import attention_weights
from tameez.benchmark.judges import mostly_hindi


@pytest.fixture
def detoxifier(tiny_classifier, tiny_normalizer):
    return Detoxifier(tiny_classifier, tiny_normalizer)


def test_a_classifier_is_measured_on_a_table_and_its_errors_listed(tameez, tiny_classifier, tmp_path):
    table = tmp_path / "held-out.csv"
    table.write_text(
        "text,offensive\nthe stupid bus is late,1\nmy idiot team,1\nthe bus is late,0\nour tea is good,0\n"
        "this moron film is long,0\n",
        encoding="utf-8",
    )
    command = ("evaluate", "classifier", table, "--classifier", tiny_classifier, "--worst", 3)
    figures = json.loads(tameez(*command, "--json").stdout)[str(table)]
    assert figures["offensive"]["confusion"] == [[2, 1], [0, 2]]
    assert [post["text"] for post in figures["worst"]] == ["this moron film is long"]
    report = tameez(*command).stdout
    assert "80.0" in report and "labelled none; flagged offensive" in report


def test_a_normalizer_is_measured_against_references(
    tameez, toy_files, tiny_classifier, tiny_normalizer, tiny_bert, tmp_path
):
    details = tmp_path / "details.jsonl"
    models = (
        "--classifier",
        tiny_classifier,
        "--normalizer",
        tiny_normalizer,
        "--similarity-judge",
        tiny_bert,
    )
    command = ("evaluate", "normalizer", toy_files[1], *models)
    figures = json.loads(tameez(*command, "--json", "--details", details).stdout)[str(toy_files[1])]
    assert figures["j"] > 0 and figures["judges"]["sta"] == "alt-profanity-check"
    scores = [json.loads(line)["score"] for line in details.read_text(encoding="utf-8").splitlines()]
    assert scores == sorted(scores) and sum(scores) / len(scores) == pytest.approx(figures["j"], abs=1e-3)
    assert "exists" in tameez(*command, "--details", details).stderr
    (raw,) = json.loads(tameez(*command, "--raw", "--json").stdout).values()  # no ranker withholds these
    assert raw["bleu"] > 70 and "nrefs:1" in raw["signatures"]["bleu"]


def test_posts_without_references_get_a_judge_of_their_own(toy_posts, detoxifier, tiny_bert):
    figures = evaluate_normalizer(toy_posts, detoxifier, raw=True, similarity_judge=tiny_bert).figures
    assert "j" not in figures
    assert figures["judges"]["sta_dev_accuracy"] > 90
    assert figures["sta"] > 0.8 and figures["copied"] < 0.2


@pytest.mark.parametrize("raw", [False, True])
def test_no_model_judges_its_own_output(toy_pairs, detoxifier, tiny_classifier, tiny_bert, raw):
    with pytest.raises(TameezError, match="made to pass"):
        evaluate_normalizer(
            toy_pairs, detoxifier, raw=raw, sta_judge=tiny_classifier, similarity_judge=tiny_bert
        )


def test_a_model_measured_on_its_own_training_table_is_warned_of(
    tameez, toy_pairs, toy_posts, tiny_classifier, tiny_normalizer, tiny_bert, tmp_path, monkeypatch
):
    monkeypatch.setattr("tameez.metrics.intervals.RESAMPLES", 20)
    for kind, data, options in (
        ("classifier", toy_posts, ("--classifier", tiny_classifier)),
        (
            "normalizer",
            toy_pairs,
            ("--normalizer", tiny_normalizer, "--raw", "--similarity-judge", tiny_bert),
        ),
    ):
        table = tmp_path / f"{kind}.csv"
        data.table.head(16).drop(columns=["corpus", "split"]).to_csv(table, index=False)
        assert "tuned on 14 of these 16 posts" in tameez("evaluate", kind, table, *options).stderr
        data.table.head(16).drop(columns="corpus").to_csv(table, index=False)
        assert "flatter" not in tameez("evaluate", kind, table, *options).stderr


def test_hindi_is_noticed_in_either_script():
    assert mostly_hindi(["ye kya hai"]) and mostly_hindi(["यह क्या है"])
    assert not mostly_hindi(["what is this"])


def test_attention_follows_the_words_that_are_copied(tameez, tiny_normalizer, tmp_path):
    read, written, weights = attention_weights("the stupid bus is late", tiny_normalizer)
    assert written == ["the", "bus", "is", "late", "(end)"]
    assert [read[at] for at in weights.argmax(1)] == written
    picture = tmp_path / "map.png"
    tameez(
        "evaluate", "attention", "--text", "$the bus$ है 🙂", "-o", picture, "--normalizer", tiny_normalizer
    )
    assert picture.read_bytes().startswith(b"\x89PNG")
