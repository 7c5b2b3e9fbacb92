import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tameez.text.spans import Span

EXAMPLE = Path(__file__).parents[2] / "examples/posts.csv"


def names(pattern="*"):
    return sorted(path.name for path in Path().glob(pattern))


def test_a_real_run_is_reported_as_its_summary_counts_it(tameez):
    tameez("detox", EXAMPLE, "-o", "out.parquet", "--threshold", "offensive=0.55")
    done = tameez("report", "out.parquet")
    assert "report.html reports on 10 results." in done.stderr
    assert names("report*") == ["report.escalation.csv", "report.html", "report.review.xlsx"]
    page = Path("report.html").read_text(encoding="utf-8")
    shown = {status: int(count) for status, count in re.findall(r"(\w+)</dt>\s*<dd><b>(\d+)", page)}
    counts = json.loads(Path("out.parquet.summary.json").read_bytes())["counts"]
    assert shown | {"read": 10} == {status: count for status, count in counts.items() if count}
    assert "flags from 0.55" in page


def test_a_pipe_is_read_without_torch_or_the_models(saved, result):
    code = (
        "import sys; from tameez.cli.main import app; app(['report', '-'], standalone_mode=False); "
        "print([name for name in ('torch', 'fastapi', 'onnxruntime') if name in sys.modules])"
    )
    lines = saved([result("good morning")]).read_bytes()
    done = subprocess.run([sys.executable, "-c", code], input=lines, capture_output=True, check=True)
    assert done.stdout.strip() == b"[]"
    assert "good morning" in Path("report.html").read_text(encoding="utf-8")


def test_a_published_page_does_not_depend_on_any_word_or_name(tameez, saved, result):
    """If two runs that differ in every word give the same bytes, no word can be had from them."""
    pages = []
    for word in ("mango", "pineapple tree"):
        about = {"id": f"{word}.png", "source": f"{word}/posts.csv:2"}
        results = [
            result(f"a {word}", **about),
            result(f"a stupid {word} plan", 0.9, edit=(f"stupid {word}", f"bad {word}"), **about),
            result(f"@{word} #{word} or else", threat=0.9, spans=[Span(0, 5, "threat")], **about),
        ]
        path = saved(results, f"{word}.jsonl", meta={"author": word, "url": f"https://example.com/{word}"})
        summary = {"format_version": 1, "tameez_version": "0", "task": "detox", "settings": {}, "counts": {}}
        summary["models"] = {"classifier": {"name": word}, "thresholds": {"offensive": 0.5}}
        Path(f"{path}.summary.json").write_text(json.dumps(summary), encoding="utf-8")
        assert tameez("report", path, "-o", f"{word}.html", "--publish").exit_code == 0
        pages.append(Path(f"{word}.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1]
    assert all(words in pages[0] for words in ("3 posts", "replaced 1 time.", "flags from 0.5", "1 threat."))
    assert names("*.xlsx") == names("*.csv") == []


def test_the_page_does_not_grow_with_the_run(tameez, saved, result):
    for count in (500, 5000):
        done = tameez("report", saved([result("a post")] * count), "-o", f"{count}.html", "--sheet-rows", 0)
        assert done.exit_code == 0
    assert Path("5000.html").stat().st_size < Path("500.html").stat().st_size + 1000
    assert names("*.xlsx") == []


def test_threats_that_do_not_fit_are_warned_of(tameez, saved, result):
    path = saved([result(f"threat {number}", threat=0.9) for number in range(5)])
    assert "fits on the sheet: there are 5" in tameez("report", path, "--sheet-rows", 3).stderr
    assert "Warning" not in tameez("report", path, "--sheet-rows", 5, "--force").stderr


def test_the_escalation_file_has_every_threat_and_is_never_overwritten(tameez, saved, result, fill):
    about = {"user": {"screen_name": "ravi"}, "created_at": "Wed May 01 10:00:00 +0530 2024"}
    threats = [(result("@Asha watch out", threat=0.9, id=str(10**18 + at)), about) for at in range(1200)]
    others = [result("a rude post", 0.9), result("a lewd post", 0.9, reason="sexual", id="7")]
    command = ["report", saved(threats + others), "--sheet-rows", 0, "--force"]
    assert "report.escalation.csv lists 1,201" in tameez(*command).stderr
    with Path("report.escalation.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [*(each.id for each, _ in threats), "7"]
    assert [rows[0][name] for name in ("kind", "author", "time", "link", "targets")] == [
        "threat",
        "ravi",
        "2024-05-01 04:30:00 UTC",
        f"https://x.com/i/web/status/{10**18}",
        "asha",
    ]
    assert "lists only the 1,000" in Path("report.html").read_text(encoding="utf-8")

    saved(others[:1])
    assert "lists 0" in tameez(*command).stderr  # or the old file would pass for this run's
    saved(others)
    tameez(*command)
    fill("report.escalation.csv", {"a lewd post": {"link": "reported on Monday"}})
    assert "not even --force" in tameez(*command).stderr


def test_results_without_scores_get_a_page_and_no_sheet(tameez, saved, result):
    done = tameez("report", saved([result(None, status="skipped", reason="empty", scores=None)]))
    assert "no review sheet" in done.stderr
    assert names("report*") == ["report.html"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "does not exist"),
        ([EXAMPLE], "holds no results of tameez"),
        (["run/results.jsonl", "-o", "out.pdf"], "ends in .html"),
        (["run/results.jsonl", "-o", "old.html"], "Add --force"),
        (["old.html", "-o", "old.html", "--force"], "is the input"),
        (["run/results.jsonl", "--sheet", "sheet.docx"], "cannot be a sheet"),
        (["run/results.jsonl", "--escalation", "list.docx"], "Cannot tell which format"),
        (["run/results.jsonl", "--escalation", "a.csv", "--sheet", "a.csv"], "is also the sheet"),
        (["run/results.jsonl", "-o", "s3://bucket/report.html"], "is a URL"),
        (["run", "-o", "run/report.html"], "Write outside that folder"),
    ],
)
def test_a_mistake_is_refused_with_nothing_written(tameez, saved, result, arguments, message):
    saved([result("good morning")], "run/results.jsonl")
    Path("old.html").write_text("mine", encoding="utf-8")
    done = tameez("report", *arguments)
    assert (done.exit_code, message in done.stderr) == (1, True), done.stderr
    assert names("**/*") == ["old.html", "results.jsonl", "run"]
    assert Path("old.html").read_text(encoding="utf-8") == "mine"
