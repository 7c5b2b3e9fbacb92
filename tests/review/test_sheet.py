import random
from collections import Counter
from itertools import chain
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from tameez import Detoxifier, TameezError, load_posts
from tameez.review.consensus import reviewed_posts
from tameez.review.reviews import read_reviews
from tameez.review.triage import Triage
from tameez.text.spans import Span


def queue(results, size=100, thresholds=None):
    triage = Triage(size)
    for result in results:
        triage.add(result)
    return [(why, result.text) for why, _, result in triage.queue(thresholds or {})]


@pytest.fixture
def truth(toy_posts):
    return {f"@asha {text}": int(rude) for text, rude in toy_posts.table[["text", "offensive"]].to_numpy()}


@pytest.fixture
def sheet_of_wrong_guesses(tameez, saved, result, truth, tmp_path):
    def write(name):
        results = saved([result(text, 0.1 if rude else 0.9) for text, rude in truth.items()])
        assert tameez("report", results, "-o", tmp_path / "r.html", "--sheet", tmp_path / name).exit_code == 0
        return tmp_path / name

    return write


def test_threats_come_first_and_then_the_least_sure(result):
    results = [
        result("plainly fine", 0.0),
        result("plainly rude", 0.9),
        result("nearly rude", 0.48),
        result("a threat", threat=0.7),
        result("RT @ravi: A THREAT!", threat=0.6),
        result("just rude", 0.55),
        result("Just rude https://t.co/x", 0.56),
        result("a worse threat", threat=0.9),
        result("a threat in one sentence", 0.9, threat=0.2, reason="threat"),
        result("a lewd post", 0.9, reason="sexual"),
        result("one damn word of a long post goes", 0.99, edit=("damn ", "")),
        result("stupid plan", 0.99, edit=("stupid", "bad")),
        result("இன்று", status="skipped", scores=None),
    ]
    assert queue(results) == [
        ("threat", "a worse threat"),
        ("threat", "a threat"),
        ("threat", "a threat in one sentence"),
        ("sexual", "a lewd post"),
        ("rewrite", "stupid plan"),
        ("borderline", "nearly rude"),
        ("rewrite", "one damn word of a long post goes"),
        ("borderline", "just rude"),
        ("other", "plainly rude"),
        ("other", "plainly fine"),
    ]


def test_many_threats_leave_room_for_borderline_posts(result):
    threats = [result(f"threat {at}", threat=0.9 + at / 1000) for at in range(50)]
    doubtful = [result(f"doubtful {at}", 0.49 - at / 1000) for at in range(50)]
    texts = [text for _, text in queue(threats + doubtful, 4)]
    assert texts == ["threat 49", "threat 48", "doubtful 0", "doubtful 1"]


@pytest.mark.parametrize("thresholds", [{"offensive": 0.8}, None])
def test_a_long_run_gives_the_posts_nearest_to_the_threshold(result, thresholds):
    scores = [at / 1000 for at in random.Random(0).sample(range(1000), 1000)]
    results = [
        result(f"post {s:.3f}", scores={"offensive": s}, flags=["offensive"] * (s >= 0.8)) for s in scores
    ]
    nearest = 800 if thresholds else 799  # the flags only say that it lies between the two
    assert sorted(queue(results, 11, thresholds)) == [
        ("borderline", f"post {at / 1000:.3f}") for at in range(nearest - 5, nearest + 6)
    ]


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv", "sheet.tsv"])
def test_only_what_a_reviewer_typed_becomes_a_label(sheet_of_wrong_guesses, truth, fill, name):
    sheet = sheet_of_wrong_guesses(name)
    with pytest.raises(TameezError, match="looks like labels"):
        load_posts(sheet)

    reviewed = dict(list(truth.items())[:120])
    fill(sheet, {text: {"offensive": rude} for text, rude in reviewed.items()})
    with pytest.warns(UserWarning, match="200 unlabelled"):
        posts = load_posts(sheet)
    assert posts.labels == ("offensive",)
    assert dict(zip(posts.table["text"], posts.table["offensive"], strict=True)) == reviewed


def test_a_labelled_sheet_trains_a_classifier(
    tameez, sheet_of_wrong_guesses, truth, fill, tiny_bert, tmp_path
):
    sheet, recipe, model = sheet_of_wrong_guesses("sheet.xlsx"), tmp_path / "recipe.toml", tmp_path / "model"
    fill(
        sheet,
        {text: {"offensive": truth[text], "threat": "yes" if "moron" in text else "no"} for text in truth},
    )
    recipe.write_text(
        "head_size = 8\n[schedule]\nepochs = 4\nbatch_size = 16\nlearning_rate = 0.01\nprecision = 'float32'",
        encoding="utf-8",
    )
    trained = tameez("train", "classifier", sheet, "-o", model, "--encoder", tiny_bert, "--recipe", recipe)
    assert trained.exit_code == 0, trained.stderr
    detoxifier = Detoxifier(model)
    assert detoxifier.labels == ["offensive", "threat"]
    right = [("offensive" in detoxifier.classify(text).flags) == rude for text, rude in truth.items()]
    assert sum(right) > 0.9 * len(right)


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
@pytest.mark.parametrize("column", ["threat", "decision", "text", "tameez_output"])
def test_force_replaces_an_untouched_sheet_and_no_other(tameez, saved, result, fill, name, column):
    command = ["report", saved([result("one post"), result("=1+1")]), "--sheet", name]
    assert tameez(*command).exit_code == tameez(*command, "--force").exit_code == 0
    before = fill(name, {"one post": {column: "0"}}).read_bytes()
    assert "not even --force" in tameez(*command, "--force").stderr
    assert "not even --force" in tameez("apply", command[1], "-o", name, "--force").stderr
    assert Path(name).read_bytes() == before


def test_a_comment_or_an_open_window_protects_a_sheet(tameez, saved, result):
    command = ["report", saved([result("one post")]), "--force"]
    tameez(*command)
    Path("~$report.review.xlsx").touch()
    assert "is open in a spreadsheet" in tameez(*command).stderr
    Path("~$report.review.xlsx").unlink()
    workbook = openpyxl.load_workbook("report.review.xlsx")
    workbook.active["B2"].comment = Comment("ask Meera", "Asha")
    workbook.save("report.review.xlsx")
    assert "not even --force" in tameez(*command).stderr


def test_the_workbook_is_ready_to_fill_in(tameez, saved, result):
    posts = ["=1+1", "<r>a</r>", "{=A1}", "http://example.com", "a long post " * 30 + "ends"]
    rude = result("a stupid plan", 0.9, edit=("stupid", "bad"), spans=[Span(2, 8, "offensive")])
    tameez("report", saved([rude, result("watch out", threat=0.9), *map(result, posts)]))
    sheet = openpyxl.load_workbook("report.review.xlsx").active
    header, *cells = sheet.iter_rows()
    rows = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells]
    assert [(row["text"].value, row["text"].data_type) for row in rows[2:]] == [(post, "s") for post in posts]
    assert (rows[0]["tameez_reason"].value, rows[1]["tameez_output"].value) == (
        "it is a threat",
        "a bad plan",
    )
    assert "stupid" not in rows[1]["tameez_masked"].value
    assert (rows[1]["rewrite"].value, rows[1]["rewrite"].number_format) == (None, "@")
    assert rows[0]["text"].alignment.wrap_text
    assert sheet.row_dimensions[sheet.max_row].height > 5 * sheet.row_dimensions[2].height
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    lists = {
        column: rule.formula1
        for rule in sheet.data_validations.dataValidation
        for column, cell in rows[-1].items()
        if rule.type == "list" and cell.coordinate in rule.sqref
    }
    assert lists == {"decision": '"keep,rewrite,mask,withhold"', "offensive": '"1,0"', "threat": '"1,0"'}


def test_posts_are_dealt_out_evenly_with_an_overlap(tameez, saved, result):
    posts = [result(f"post {at}", threat=0.9 * (at < 12)) for at in range(100)]
    tameez("report", saved(posts), "--sheet", "s.csv", "--reviewers", 3, "--overlap", 0.1)
    hands = [[review.text for review in read_reviews([Path(f"s-{number}.csv")])] for number in (1, 2, 3)]
    assert list(map(len, hands)) == [40, 40, 40]
    assert Counter(Counter(chain(*hands)).values()) == {1: 90, 3: 10}
    assert all(int(text.split()[1]) < 12 for hand in hands for text in hand[:5])


def test_training_is_given_only_what_reviewers_typed_and_agree_on(tameez, saved, result, fill):
    posts = [
        result(f"a stupid {word}", 0.9, edit=("stupid", "bad")) for word in ("plan", "bus", "film", "song")
    ]
    tameez("report", saved(posts), "--sheet", "s.csv", "--reviewers", 2, "--overlap", 1)
    first = {
        "a stupid plan": {"decision": "rewrite", "offensive": "yes", "threat": 0},
        "a stupid bus": {"rewrite": "a slow bus"},
        "a stupid film": {"decision": "keep", "offensive": 0},
    }
    sheets = [
        fill("s-1.csv", first),
        fill("s-2.csv", {"a stupid film": {"decision": "mask", "offensive": 1}}),
    ]
    assert {post.text: (post.labels, post.decision, post.rewrite) for post in reviewed_posts(sheets)} == {
        "a stupid plan": ({"offensive": True, "threat": False}, "rewrite", "a bad plan"),
        "a stupid bus": ({}, "rewrite", "a slow bus"),
        "a stupid film": ({}, "mask", None),
    }
