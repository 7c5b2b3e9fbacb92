import csv
import random

import openpyxl
import pytest

from tameez import Detoxifier, TameezError, load_posts
from tameez.review.triage import Triage


def queue(results, size=100, thresholds=None):
    triage = Triage(size)
    for result in results:
        triage.add(result)
    return [(why, result.text) for why, result in triage.queue(thresholds or {})]


def label(path, labels_of):
    """Fill in the sheet as a reviewer does. `labels_of` gives a text's cells by column."""
    if path.suffix == ".xlsx":
        workbook = openpyxl.load_workbook(path)
        header, *rows = workbook.active.iter_rows()
        for row in rows:
            cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
            for name, value in labels_of(cells["text"].value).items():
                cells[name].value = value
        return workbook.save(path)
    dialect = "excel-tab" if path.suffix == ".tsv" else "excel"
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | labels_of(row["text"].lstrip("'")) for row in csv.DictReader(file, dialect=dialect)]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), dialect=dialect)
        writer.writeheader()
        return writer.writerows(rows)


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
        result("இன்று", status="skipped", scores=None),
    ]
    assert queue(results) == [
        ("threat", "a worse threat"),
        ("threat", "a threat"),
        ("threat", "a threat in one sentence"),
        ("borderline", "nearly rude"),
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
def test_only_what_a_reviewer_typed_becomes_a_label(sheet_of_wrong_guesses, truth, name):
    sheet = sheet_of_wrong_guesses(name)
    with pytest.raises(TameezError, match="looks like labels"):
        load_posts(sheet)

    reviewed = dict(list(truth.items())[:120])
    label(sheet, lambda text: {"offensive": reviewed[text]} if text in reviewed else {})
    with pytest.warns(UserWarning, match="200 unlabelled"):
        posts = load_posts(sheet)
    assert posts.labels == ("offensive",)
    assert dict(zip(posts.table["text"], posts.table["offensive"], strict=True)) == reviewed


def test_a_labelled_sheet_trains_a_classifier(tameez, sheet_of_wrong_guesses, truth, tiny_bert, tmp_path):
    sheet, recipe, model = sheet_of_wrong_guesses("sheet.xlsx"), tmp_path / "recipe.toml", tmp_path / "model"
    label(sheet, lambda text: {"offensive": truth[text], "threat": "yes" if "moron" in text else "no"})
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
def test_force_replaces_a_blank_sheet_and_never_a_labelled_one(tameez, saved, result, tmp_path, name):
    sheet = tmp_path / name
    command = [
        "report",
        saved([result("one post"), result("=1+1")]),
        "-o",
        tmp_path / "r.html",
        "--sheet",
        sheet,
    ]
    assert tameez(*command).exit_code == tameez(*command, "--force").exit_code == 0
    label(sheet, lambda text: {"threat": 0} if text == "one post" else {})
    before = sheet.read_bytes()
    assert "not even --force" in tameez(*command, "--force").stderr
    assert sheet.read_bytes() == before
