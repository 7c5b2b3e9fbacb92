"""Results that a person has corrected are never classified afresh in silence."""

import json
import shutil
from pathlib import Path

import pytest

from tameez import Detoxifier, Options, TameezError, apply_reviews, run_dump

MISSED, RUDE, THREAT = (
    "see you at the gate tomorrow",
    "the fucking escalator is broken again",
    "I know where you live and I will break your legs",
)


@pytest.fixture(scope="module")
def detoxifier():
    return Detoxifier()


@pytest.fixture
def detox(detoxifier):
    Path("posts.txt").write_text(f"{MISSED}\n{RUDE}\n{THREAT}\n", encoding="utf-8")

    def run(source, output, **options):
        warnings = []
        run_dump(detoxifier, source, output, Options(workers=1, **options), warn=warnings.append)
        return [warning for warning in warnings if "tameez apply" in warning]

    return run


def published(name):
    return [json.loads(line)["output"] for line in Path(name).read_bytes().splitlines()]


@pytest.mark.parametrize("has_summary", [True, False])
@pytest.mark.parametrize(
    ("text", "typed", "gone", "added"),
    [
        (MISSED, {"tameez_status": "Withheld"}, MISSED, None),
        (MISSED, {"tameez_output": ""}, MISSED, None),
        (MISSED, {"tameez_output": "see you"}, MISSED, "see you"),
        (RUDE, {"tameez_output": "please mend it"}, "escalator", "please mend it"),
        (THREAT, {"tameez_status": "clean"}, None, THREAT),
    ],
)
def test_a_hand_edit_stops_a_run_and_is_honoured_by_apply(detox, fill, has_summary, text, typed, gone, added):
    detox("posts.txt", "results.csv")
    fill("results.csv", {text: typed}, by="tameez_text")
    if not has_summary:
        Path("results.csv.summary.json").unlink()
    for options in ({"publish": True}, {"task": "classify"}):
        with pytest.raises(TameezError, match="tameez apply"):
            detox("results.csv", "out.jsonl", **options)
        assert not Path("out.jsonl").exists()
    with pytest.warns(UserWarning, match="1 result.s. were edited by hand"):
        assert apply_reviews("results.csv", [], "out.jsonl", publish=True).reviewed == 1
    assert not gone or gone not in " ".join(published("out.jsonl"))
    assert not added or added in published("out.jsonl")


def test_an_edit_that_leaves_no_trace_is_caught_before_it_is_published(detox):
    detox("posts.txt", "results.jsonl")
    records = [json.loads(line) for line in Path("results.jsonl").read_bytes().splitlines()]
    records[0] |= {"status": "withheld", "output": None, "flags": ["threat"], "reason": "threat"}
    Path("copy.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    with pytest.raises(TameezError, match=r"copy.jsonl:1 differs .* `tameez apply"):
        detox("copy.jsonl", "out.jsonl", publish=True)
    assert len(detox("copy.jsonl", "again.jsonl")) == 1


@pytest.mark.parametrize("name", ["results.jsonl", "results.xlsx"])
def test_results_that_nobody_edited_can_be_run_again(detox, name):
    detox("posts.txt", name)
    detox("posts.txt", "direct.jsonl", publish=True)
    assert detox(name, "again.jsonl", publish=True) == []
    assert len(detox(shutil.copy(name, f"copy of {name}"), "copied.jsonl", publish=True)) == 1
    assert published("again.jsonl") == published("copied.jsonl") == published("direct.jsonl")


def test_a_filled_sheet_and_applied_results_stop_a_run(detox, tameez, fill):
    detox("posts.txt", "results.jsonl")
    tameez("report", "results.jsonl")
    sheet = fill("report.review.xlsx", {MISSED: {"decision": "withhold"}})
    apply_reviews("results.jsonl", sheet, "corrected.parquet")
    for source in (sheet, "corrected.parquet"):
        with pytest.raises(TameezError, match="tameez apply"):
            detox(source, "out.jsonl", publish=True)


def test_apply_drops_no_record_that_it_cannot_read(detox, fill):
    detox("posts.txt", "results.csv")
    fill("results.csv", {RUDE: {"tameez_status": "no!"}}, by="tameez_text")
    with pytest.raises(TameezError, match=r"results.csv:\d is not a valid result"):
        apply_reviews("results.csv", [], "out.csv")


@pytest.mark.parametrize("prefix", ["", "tameez_"])
@pytest.mark.parametrize(("status", "output"), [("withheld", None), ("rewritten", "see you")])
def test_a_correction_stops_a_run_though_columns_were_deleted(detox, prefix, status, output):
    record = {"text": MISSED, f"{prefix}status": status, f"{prefix}output": output}
    Path("trimmed.jsonl").write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(TameezError, match=r"part of a result.*tameez apply"):
        detox("trimmed.jsonl", "out.jsonl", publish=True)


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_a_run_neither_reads_nor_replaces_a_labelled_sheet(detox, result, saved, tameez, fill, name):
    tameez("report", saved([result(MISSED)]), "--sheet", name)
    typed = fill(name, {MISSED: {"threat": 1}}).read_bytes()
    with pytest.raises(TameezError, match="tameez apply"):
        detox(name, "out.jsonl", publish=True)
    refused = tameez("detox", "posts.txt", "-o", name, "--force", "--workers", 1)
    assert "review sheet" in refused.output and Path(name).read_bytes() == typed
