import json

import pandas as pd
import pytest

from tameez import TameezError, benchmark_normalizers, load_pairs
from tameez.benchmark.outputs import given_outputs, post_ids

POSTS = {
    "a1": ("The stupid bus is late.", "The bus is late."),
    "a2": ("This idiot film is long.", "This film is long."),
    "a3": ("Our moron team is slow.", "Our team is slow."),
    "a4": ("My stupid phone is old.", "My phone is old."),
}
TEXTS = [text for text, _ in POSTS.values()]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.setattr("tameez.metrics.intervals.RESAMPLES", 20)
    monkeypatch.chdir(tmp_path)
    rows = [(key, *pair) for key, pair in POSTS.items()]
    return written("pairs.csv", pd.DataFrame(rows, columns=["id", "toxic", "civil"]))


def written(name, rows):
    frame = pd.DataFrame(rows)
    if name.endswith(".jsonl"):
        frame.to_json(name, orient="records", lines=True)
    else:
        frame.to_csv(name, index=False)
    return name


def read(*files):
    data = load_pairs("pairs.csv", splits=("test",))
    rows = given_outputs(files, data, TEXTS, post_ids("pairs.csv", data), taken=["RNN"])
    return {name: each.by_text for name, each in rows.items()}


@pytest.mark.parametrize("name", ["mine.csv", "mine.jsonl"])
@pytest.mark.parametrize(
    "keys",
    [
        {"text": TEXTS[2::-1]},
        {"text": [text.lower().replace(".", " .") for text in TEXTS[2::-1]]},
        {"id": ["a3", "a2", "a1"]},
        {"id": ["a1", "a2", "a3"], "text": TEXTS[2::-1]},
    ],
    ids=["text", "tokenised", "id", "text-before-id"],
)
def test_rows_are_matched_in_any_order_and_a_missing_one_is_reported(name, keys):
    file = written(name, keys | {"output": ["Our team is slow.", None, "The bus is late."]})
    with pytest.warns(UserWarning, match="missing 1 of the 4 posts"):
        by_text = read(file)["mine"]
    assert by_text == {TEXTS[0]: "The bus is late.", TEXTS[1]: None, TEXTS[2]: "Our team is slow."}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"text": TEXTS, "prediction": TEXTS}, "one column called output"),
        ({"output": TEXTS}, "one called text or id"),
        ({"text": TEXTS, "output": TEXTS, "tameez_output": TEXTS}, "one column called output"),
        ({"text": ["some other post"], "output": ["is here"]}, "No row of mine.jsonl matches"),
        ({"id": ["b1"], "output": ["is here"]}, "No row of mine.jsonl matches"),
        ({"text": [TEXTS[0]] * 2, "output": ["one way", "another way"]}, "different outputs"),
        ({"text": [TEXTS[0]], "output": [["one way", "another way"]]}, "not a text"),
    ],
)
def test_a_file_that_cannot_be_matched_is_refused(rows, cause):
    with pytest.raises(TameezError, match=cause):
        read(written("mine.jsonl", rows))


def test_ids_need_data_that_has_them(toy_pairs):
    with pytest.raises(TameezError, match="the data has none"):
        given_outputs(written("mine.csv", {"id": [1], "output": ["the bus"]}), toy_pairs, ["a post"])


def test_rows_never_share_a_name(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    rows = {"text": TEXTS, "output": TEXTS}
    files = [written(name, rows) for name in ("a/out.csv", "b/out.csv", "a/RNN.csv")]
    assert list(read(*files)) == ["out (a)", "out (b)", "RNN (a)"]
    with pytest.raises(TameezError, match="Rename one"):
        read(files[0], written("a/out.jsonl", rows))


@pytest.mark.parametrize("name", ["ours.csv", "ours.jsonl"])
def test_our_own_results_score_as_the_pipeline_does(tameez, table, tiny_bert, name):
    tameez("detox", table, "--text-column", "toxic", "-o", name)
    result = tameez(
        "evaluate", "normalizer", table, "--outputs", name, "--similarity-judge", tiny_bert, "--json"
    )
    live, stored = json.loads(result.stdout).values()
    assert stored["j"] == live["j"] > 0 and stored["missing"] == 0
    assert (stored["paired_test"]["against"], stored["paired_test"]["p_value"]) == ("tameez", 1)


def test_files_are_evaluated_against_the_first(tameez, table, tiny_bert):
    best = written("best.csv", {"text": TEXTS, "output": [civil for _, civil in POSTS.values()]})
    half = written("half.csv", {"id": ["a1", "a2"], "output": [POSTS["a1"][1], POSTS["a2"][1]]})
    options = ("--outputs", best, "--outputs", half, "--given-only", "--similarity-judge", tiny_bert)
    report = tameez("evaluate", "normalizer", table, *options).stdout
    for part in (
        "half is missing 2 of the 4",
        "J against best: -0.",
        "J: formula:tameez|",
        "our own model's",
    ):
        assert part in report


def test_a_benchmark_of_files_trains_nothing_and_scores_a_changed_file_again(table, tiny_bert, tmp_path):
    def run(outputs):
        files = [
            written("best.csv", {"text": TEXTS, "output": [civil for _, civil in POSTS.values()]}),
            written("my_system.csv", {"text": TEXTS, "output": outputs}),
        ]
        data = load_pairs(table, splits=("test",))
        rows = benchmark_normalizers(data, "out", outputs=files, given_only=True, similarity_judge=tiny_bert)
        return {row["model"]: row for row in rows}

    rows = run(TEXTS)
    assert list(rows) == ["copy the input", "delete listed words", "best", "my_system"]
    assert rows["best"]["fit"] > rows["my_system"]["fit"] == 0
    assert rows["my_system"]["paired_test"]["against"] == "best" and "j" in rows["best"]["intervals"]
    assert run([None, *TEXTS[1:]])["my_system"]["answered"] == 0.75
    assert r"my\_system & " in (tmp_path / "out/results.tex").read_text(encoding="ascii")
    assert not [path for path in (tmp_path / "out/models").iterdir() if path.is_dir()]


def test_the_command_line_benchmarks_files_by_id(tameez, table, tiny_bert):
    file = written("mine.csv", {"id": ["a2"], "output": ["This film is long."]})
    command = ("benchmark", "normalizers", table, "-o", "out", "--outputs", file)
    assert "--given-only" in tameez(*command).stderr  # too few rows to train on
    report = tameez(*command, "--given-only", "--similarity-judge", tiny_bert).stdout
    assert "mine is missing 3 of the 4" in report and "collapsed into writing nothing" not in report
    assert "trains nothing" in tameez(*command, "--given-only", "--model", "RNN").stderr
