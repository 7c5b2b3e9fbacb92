import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/posts.csv"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(pattern="*"):
    return sorted(path.name for path in Path().glob(pattern))


def test_a_real_run_is_reported_as_its_summary_counts_it(tameez):
    tameez("detox", EXAMPLE, "-o", "out.parquet", "--threshold", "offensive=0.55")
    done = tameez("report", "out.parquet")
    assert "report.html reports on 10 results." in done.stderr
    assert names("report*") == ["report.html", "report.review.xlsx"]
    page = Path("report.html").read_text(encoding="utf-8")
    shown = {status: int(count) for status, count in re.findall(r"(\w+)</dt>\s*<dd><b>(\d+)", page)}
    assert shown | {"read": 10} == json.loads(Path("out.parquet.summary.json").read_bytes())["counts"]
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
            result(f"{word} or else", threat=0.9, **about),
        ]
        path = saved(results, f"{word}.jsonl", meta={word: word})
        summary = {"format_version": 1, "tameez_version": "0", "task": "detox", "settings": {}, "counts": {}}
        summary["models"] = {"classifier": {"name": word}, "thresholds": {"offensive": 0.5}}
        Path(f"{path}.summary.json").write_text(json.dumps(summary), encoding="utf-8")
        assert tameez("report", path, "-o", f"{word}.html", "--publish").exit_code == 0
        pages.append(Path(f"{word}.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1]
    assert all(words in pages[0] for words in ("3 posts", "replaced 1 time.", "flags from 0.5"))
    assert names("*.xlsx") == []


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
