import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from tameez import TameezError, apply_reviews
from tameez.review.reading import Results
from tameez.text.spans import Span

FORMATS = ["jsonl", "csv", "tsv", "xlsx", "parquet"]
HINDI = "ये बेवकूफ लोग\r\nफिर आ गए 🏏"
TYPED = {
    "@asha a stupid plan": {"decision": "Rewrite ", "rewrite": "@asha a weak plan, call 98765 43210"},
    "the damn bus": {"decision": "keep"},
    "a stupid film": {"decision": "rewrite"},
    "what an idiot driver": {"decision": "mask"},
    "see you at the gate": {"decision": "withhold", "threat": 1},
    "=1+1, you fool": {"rewrite": "यह सही नहीं है"},
}


@pytest.fixture
def results(result, saved):
    posts = [
        result("@asha a stupid plan", 0.9, edit=("stupid", "bad")),
        result("the damn bus", 0.9, edit=("damn ", "")),
        result("a stupid film", 0.9, edit=("stupid", "bad")),
        result("what an idiot driver", 0.9, spans=[Span(8, 13, "offensive")]),
        result("see you at the gate"),
        result("=1+1, you fool", 0.9),
        result("good morning"),
        result("watch out", threat=0.9),
        result(HINDI, 0.9, script="devanagari"),
        result(None, status="skipped", reason="empty", scores=None, output=None),
    ]
    return saved(
        [
            (replace(post, id=str(10**18 + at), source=f"posts.csv:{at}"), {"likes": at})
            for at, post in enumerate(posts)
        ]
    )


def read(name):
    return [stored for _, stored in Results([Path(name)], pytest.fail).records()]


def outcomes(name):
    return [(each.result.status, each.result.output, each.reviewed, each.decision) for each in read(name)]


def check_decisions(name):
    found = outcomes(name)
    masked = found[3][1]
    assert "idiot" not in masked and masked.startswith("what an ") and masked.endswith(" driver")
    assert found == [
        ("rewritten", "@asha a weak plan, call 98765 43210", True, "rewrite"),
        ("clean", "the damn bus", True, "keep"),
        ("rewritten", "a bad film", True, "rewrite"),
        ("masked", masked, True, "mask"),
        ("withheld", None, True, "withhold"),
        ("rewritten", "यह सही नहीं है", True, "rewrite"),
        ("clean", "good morning", False, None),
        ("withheld", None, False, None),
        ("withheld", None, False, None),
        ("skipped", None, False, None),
    ]


@pytest.fixture
def reviewed(tameez, fill):
    """Report on some results, type in the sheet, and apply it."""

    def run(results, typed, sheet="sheet.csv"):
        assert tameez("report", results, "--sheet", sheet, "--force").exit_code == 0
        return tameez("apply", results, fill(sheet, typed), "-o", "out.jsonl", "--force")

    return run


@pytest.mark.parametrize(
    ("extension", "sheet"), list(zip(FORMATS, ["s.xlsx", "s.csv", "s.tsv"] * 2, strict=False))
)
def test_decisions_reach_results_of_any_format(tameez, fill, results, extension, sheet):
    tameez("report", results, "--sheet", sheet)
    apply_reviews(results, [], f"same.{extension}")
    applied = apply_reviews(f"same.{extension}", fill(sheet, TYPED), f"out.{extension}")
    check_decisions(f"out.{extension}")
    assert (applied.rows, applied.reviewed, applied.counts["rewritten"]) == (10, 6, 3)
    records = read(f"out.{extension}")
    assert not any(each.is_edited for each in records)  # so edits give each output
    assert [(each.result.id, int(each.meta["likes"])) for each in records] == [
        (str(10**18 + at), at) for at in range(10)
    ]
    assert (records[1].result.flags, records[4].result.flags, records[4].result.reason) == (
        [],
        ["threat"],
        "threat",
    )


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_publishing_masks_a_reviewer_s_wording_and_leaves_out_the_rest(tameez, fill, results, extension):
    tameez("report", results)
    done = tameez("apply", results, fill("report.review.xlsx", TYPED), "-o", f"out.{extension}", "--publish")
    assert "10 read = 2 clean + 3 rewritten + 1 masked + 3 withheld + 1 skipped; 6 decided" in done.stderr
    published = [each.result.output for each in read(f"out.{extension}")]
    assert (published[0], len(published)) == ("[user] a weak plan, call [phone]", 6)
    content = Path(f"out.{extension}").read_text(encoding="utf-8")
    assert not [word for word in ("stupid", "idiot", "gate", "asha", "likes", str(10**18)) if word in content]


def test_standard_input_is_read_and_no_model_is_loaded(tameez, fill, results):
    tameez("report", results, "--sheet", "s.csv")
    fill("s.csv", TYPED)
    code = (
        "import sys, tameez; tameez.apply_reviews('-', 's.csv', 'out.jsonl'); "
        "print([name for name in ('torch', 'onnxruntime') if name in sys.modules])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=results.read_bytes(), capture_output=True, check=True
    )
    assert done.stdout.strip() == b"[]"
    check_decisions("out.jsonl")


@pytest.mark.parametrize(
    ("typed", "outputs"),
    [
        ({"decision": "withhold"}, [None] * 4),
        (
            {"rewrite": "@asha ask @ravi for a plan https://t.co/a"},
            ["@asha ask @ravi for a plan https://t.co/a"] * 2
            + ["RT @news: @meera ask @kiran for a plan https://t.co/b", "ask @ravi for a plan"],
        ),
        ({"rewrite": "a weak plan"}, ["a weak plan"] * 4),
        (
            {"decision": "rewrite"},
            ["@asha ask @ravi for a bad plan https://t.co/a"] * 2
            + ["RT @news: @meera ask @kiran for a bad plan https://t.co/b", "ask @ravi for a bad plan"],
        ),
    ],
)
def test_a_decision_reaches_duplicates_with_their_own_handles(reviewed, saved, result, typed, outputs):
    text = "@asha ask @ravi for a stupid plan https://t.co/a"
    posts = [
        *[result(text, 0.51, edit=("stupid", "bad"))] * 2,
        result("RT @news: @meera ask @kiran for a STUPID plan https://t.co/b", 0.9),
        result("Ask @ravi for a stupid plan!", 0.9),
        result("another post"),
    ]
    assert reviewed(saved(posts), {text: typed}).exit_code == 0
    assert [each[1:3] for each in outcomes("out.jsonl")] == [
        *((output, True) for output in outputs),
        ("another post", False),
    ]


def test_a_long_post_is_decided_whole(reviewed, saved, result):
    start = "word " * 2000
    posts = [result(f"{start}stupid", 0.9, edit=("stupid", "bad")), result(f"{start}idiot", 0.9)]
    assert reviewed(saved(posts), {f"{start[:5000]} […]": {"decision": "rewrite"}}).exit_code == 0
    assert [each[1] for each in outcomes("out.jsonl")] == [f"{start}bad", None]


def test_a_decision_that_cannot_be_carried_out_withholds(reviewed, results):
    done = reviewed(
        results, {"the damn bus": {"decision": "mask"}, "=1+1, you fool": {"decision": "rewrite"}}
    )
    assert "no spans to mask" in done.stderr and "no rewrite to accept" in done.stderr
    found = read("out.jsonl")
    assert [(each.result.output, each.result.reason) for each in (found[1], found[5])] == [
        (None, "reviewer"),
        (None, "no_safe_rewrite"),
    ]


def test_labels_alone_can_withhold_a_post_and_never_release_one(reviewed, results):
    typed = {
        "good morning": {"offensive": "yes"},
        "a stupid film": {"threat": 1},
        "the damn bus": {"offensive": 1},
        "watch out": {"offensive": 0, "threat": 0},
    }
    reviewed(results, typed)
    found = {
        each.result.text: (each.result.status, each.result.flags)
        for each in read("out.jsonl")
        if each.reviewed
    }
    assert found == {
        "good morning": ("withheld", ["offensive"]),
        "a stupid film": ("withheld", ["offensive", "threat"]),
        "the damn bus": ("rewritten", ["offensive"]),
        "watch out": ("withheld", []),
    }


def test_the_results_of_classify_take_decisions_too(reviewed, result):
    posts = [result(text, 0.9, status="flagged", reason=None).to_dict() for text in ("one", "two", "three")]
    records = [
        {name: value for name, value in post.items() if name not in ("output", "edits")} for post in posts
    ]
    Path("flags.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    reviewed("flags.jsonl", {"one": {"rewrite": "1"}, "two": {"offensive": 0}})
    assert [each[:2] for each in outcomes("out.jsonl")] == [
        ("rewritten", "1"),
        ("clean", "two"),
        ("flagged", None),
    ]


def test_conflicts_are_listed_and_the_safer_decision_stands(tameez, fill, results):
    tameez("report", results, "--sheet", "s.csv", "--reviewers", 2, "--overlap", 1)
    second = {
        "the damn bus": {"decision": "withhold"},
        "a stupid film": {"rewrite": "a dull film"},
        "what an idiot driver": {"decision": "mask"},
        "see you at the gate": {"decision": "keep", "threat": 0},
    }
    sheets = [fill("s-1.csv", TYPED), fill("s-2.csv", second)]
    applied = apply_reviews(results, sheets, "out.jsonl")
    apply_reviews(results, sheets[::-1], "reversed.jsonl")
    apply_reviews(results, sheets[1], "first.jsonl")
    with pytest.warns(UserWarning, match="A safer decision was already in the results"):
        apply_reviews("first.jsonl", sheets[0], "in turn.jsonl")
    assert outcomes("out.jsonl") == outcomes("reversed.jsonl") == outcomes("in turn.jsonl")
    assert sorted((each.id[-1], each.column, each.outcome) for each in applied.conflicts) == [
        ("1", "decision", "withhold"),
        ("2", "rewrite", "a dull film"),
        ("4", "decision", "withhold"),
        ("4", "threat", "1"),
    ]
    assert [each[1] for each in outcomes("out.jsonl")[1:3]] == [None, "a dull film"]
    said = tameez("apply", results, *sheets, "-o", "out.csv").stderr
    assert said.count("Conflict on post") == 4
    assert "Agreement on decision: 2 of 4 shared posts (50%), Krippendorff's alpha 0.42." in said


def test_a_second_report_leaves_decided_posts_off_its_sheet(tameez, reviewed, results):
    reviewed(results, TYPED)
    assert "has 3 to review" in tameez("report", "out.jsonl", "-o", "again.html").stderr
    assert "6 decided by a person" in Path("again.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_a_sheet_may_be_sorted_cut_and_added_to(tameez, fill, results, delimiter, encoding):
    tameez("report", results, "--sheet", "s.csv")
    with fill("s.csv", TYPED).open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["text"])
    # Excel rounds a long id, and a reviewer adds a column of notes.
    rows = [
        {"comment": "I asked Meera, who agrees"} | row | {"tameez_id": "1E+18"}
        for row in rows
        if row["text"] != "good morning"
    ]
    with Path("saved.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, sorted(rows[0]), delimiter=delimiter)
        writer.writerow({name: name.replace("decision", "Decision") for name in rows[0]})
        writer.writerows([*rows, {"tameez_priority": "Total", "threat": 1}])
    apply_reviews(results, "saved.csv", "out.jsonl")
    check_decisions("out.jsonl")


def test_a_worksheet_of_the_reviewer_s_own_is_passed_over(tameez, fill, results):
    tameez("report", results)
    workbook = openpyxl.load_workbook(fill("report.review.xlsx", TYPED))
    notes = workbook.create_sheet("notes", 0)
    for row in (["text", "who"], ["ask about the bus", "Meera"]):
        notes.append(row)
    workbook.save("saved.xlsx")
    apply_reviews(results, "saved.xlsx", "out.jsonl")
    check_decisions("out.jsonl")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on the PATH")
def test_a_round_trip_through_libreoffice(tameez, fill, results, tmp_path):
    def save_as(kind, folder, *names):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, *names]
        subprocess.run(command, check=True, capture_output=True, timeout=200)

    tameez("report", results, "--sheet", "blank.xlsx")
    tameez("report", results, "--sheet", "typed.xlsx", "--force")
    tameez("report", results, "--sheet", "from_csv.csv", "--force")
    save_as("xlsx", "saved", "blank.xlsx", fill("typed.xlsx", TYPED), "from_csv.csv")
    save_as("csv:Text - txt - csv (StarCalc):44,34,76", "saved", "typed.xlsx")
    rules = openpyxl.load_workbook("saved/blank.xlsx").active.data_validations.dataValidation
    assert '"keep,rewrite,mask,withhold"' in [rule.formula1 for rule in rules]
    for name in (
        fill("saved/blank.xlsx", TYPED),
        "saved/typed.xlsx",
        fill("saved/from_csv.xlsx", TYPED),  # which was opened as Latin-1
        "saved/typed.csv",
    ):
        apply_reviews(results, name, "out.jsonl", force=True)
        check_decisions("out.jsonl")


def test_a_csv_that_lost_its_hindi_keeps_its_decisions_but_not_its_wording(tameez, fill, results):
    def save_as_ansi(typed):
        content = fill("s.csv", {HINDI: typed}).read_text(encoding="utf-8-sig")
        Path("ansi.csv").write_bytes(content.encode("cp1252", "replace"))
        return tameez("apply", results, "ansi.csv", "-o", "out.jsonl", "--force")

    tameez("report", results, "--sheet", "s.csv")
    assert save_as_ansi({"decision": "keep"}).exit_code == 0
    assert outcomes("out.jsonl")[8] == ("clean", HINDI, True, "keep")
    assert "CSV UTF-8" in save_as_ansi({"decision": "", "rewrite": "ये लोग फिर आ गए"}).stderr


def test_a_sheet_of_the_last_release_applies_its_labels(results):
    header = "tameez_priority,text,offensive,threat,tameez_status,tameez_score_threat,tameez_id\n"
    Path("old.csv").write_text(
        f"{header}other,good morning,0,1,clean,0,6\nother,7,,,clean,0,9\n", encoding="utf-8"
    )
    assert apply_reviews(results, "old.csv", "out.jsonl").reviewed == 1
    assert outcomes("out.jsonl")[6] == ("withheld", None, True, "withhold")


@pytest.mark.parametrize(
    "change", [{"text": "a silly film"}, {"source": "other.csv:2"}, {"scores": {"offensive": 0.8}}]
)
def test_a_sheet_from_another_run_is_refused(tameez, fill, result, saved, change):
    posts = [result("the damn bus", 0.9), result("a stupid film", 0.9)]
    tameez("report", saved(posts))
    other = saved([posts[0], replace(posts[1], **change)], "other.jsonl")
    sheet = fill("report.review.xlsx", {"the damn bus": {"decision": "keep"}})
    with pytest.raises(TameezError, match="from another run: 1 of its 2 rows"):
        apply_reviews(other, sheet, "out.jsonl")
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"decision": "kep"}, "the decision is 'kep'"),
        ({"threat": "maybe"}, "threat is 'maybe'"),
        ({"decision": "keep", "rewrite": "the bus"}, "Clear one of the two"),
        ({"rewrite": "à¤¯à¤¹ à¤¸à¤¹à¥€"}, "is garbled"),
        ({"rewrite": "?? ???"}, "is garbled"),
        ({"rewrite": "#NAME?"}, "for a formula"),
        ({"text": "the slow bus", "decision": "keep"}, "text was changed"),
        ({"tameez_output": "the slow bus"}, "tameez_output was changed"),
        ({"tameez_status": "withheld"}, "tameez_status was changed"),
        ({"tameez_key": "r2-0"}, "newer tameez"),
    ],
)
def test_a_cell_that_cannot_be_applied_is_named(reviewed, results, typed, message):
    done = reviewed(results, {"the damn bus": typed})
    assert (done.exit_code, message in done.stderr, "sheet.csv" in done.stderr) == (1, True, True), (
        done.stderr
    )
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("results.jsonl s.csv -o s.csv --force", "is the input"),
        ("results.jsonl s.csv -o report.escalation.csv", "Add --force"),
        ("results.jsonl s.csv -o out.txt", "Cannot tell which format"),
        ("results.jsonl s.csv -o out.jsonl --raw-csv", "only applies"),
        ("results.jsonl missing.csv -o out.csv", "does not exist"),
        ("results.jsonl report.escalation.csv -o out.csv", "is not a review sheet"),
        ("s.csv results.jsonl -o out.csv", "is not a review sheet"),
        ("s.csv s.csv -o out.csv", "holds no results"),
    ],
)
def test_a_mistake_is_refused_with_nothing_written(tameez, results, arguments, message):
    tameez("report", results, "--sheet", "s.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = tameez("apply", *arguments.split())
    assert (done.exit_code, message in done.stderr) == (1, True), done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("text", "column", "decision"),
    [("what an idiot driver", "tameez_masked", "mask"), ("a stupid film", "tameez_output", "keep")],
)
def test_a_decision_does_not_hide_a_wording_in_our_column(tameez, results, fill, text, column, decision):
    tameez("report", results)
    sheet = fill("report.review.xlsx", {text: {"decision": decision, column: "what a ****"}})
    with pytest.raises(TameezError, match=f"{column} was changed"):
        apply_reviews(results, sheet, "out.jsonl")


@pytest.mark.parametrize("column", ["Decision", "decision (Asha)", "My rewrite"])
def test_a_decision_in_a_column_of_a_like_name_is_not_lost(tameez, results, column):
    tameez("report", results)
    workbook = openpyxl.load_workbook("report.review.xlsx")
    for row, value in enumerate([column, "withhold"], 1):
        workbook.active.cell(row, 19, value)
    workbook.save("report.review.xlsx")
    with pytest.raises(TameezError, match="is filled in, but only decision and rewrite"):
        apply_reviews(results, "report.review.xlsx", "out.jsonl")
