import csv
import gzip
import json
from dataclasses import replace

import pytest

from tameez import Detoxifier, Options, TameezError, run_dump
from tameez.dumps.writers import excel
from tameez.review.reading import Results

TEXTS = [
    "comment",  # also the name of a column
    "@metro the fucking escalator is broken again",
    '=1+1, "said" he\nand left',
    "🏏 That is a stupid idea.",
    "कल का मैच ज़बरदस्त था",
    "I know where you live and I will break your legs",
    "இன்று வானிலை நன்றாக உள்ளது",
    "007",
    "NA",
    None,
]
FORMATS = ["jsonl", "csv", "tsv", "xlsx", "parquet"]


@pytest.fixture(scope="module")
def detoxifier():
    return Detoxifier()


@pytest.fixture
def run(tmp_path, detoxifier):
    """A real run, on an input whose own fields have names like ours."""
    dump = tmp_path / "posts.jsonl"
    earlier = {"tameez_status": "clean", "tameez_score_spam": 0.9, "tameez_output": "old"}

    def write(name, **options):
        own = {} if options.get("publish") else earlier  # publishing stops at what may be a correction
        records = [{"tags": ["a"], "said": text, "status": "open"} | own for text in TEXTS]
        dump.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
        (tmp_path / name).parent.mkdir(exist_ok=True)
        run_dump(detoxifier, dump, tmp_path / name, Options(text_column="said", **options))
        return tmp_path / name

    return write


def read(*paths, warn=pytest.fail):
    return list(Results(paths, warn))


@pytest.mark.parametrize("task", ["detox", "classify"])
@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_gives_the_results_back(run, detoxifier, task, extension):
    expected = getattr(detoxifier, f"{task}_many")(TEXTS)
    assert read(run(f"out.{extension}", task=task)) == [
        replace(result, source=f"posts.jsonl:{line}") for line, result in enumerate(expected, 1)
    ]


def test_raw_csv_several_sheets_and_compression(run, tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 4)
    plain = run("out.jsonl")
    (tmp_path / "piped.gz").write_bytes(gzip.compress(plain.read_bytes()))
    with pytest.warns(UserWarning, match="over 4 sheets"):
        workbook = run("out.xlsx")
    assert read(run("raw.csv", raw_csv=True)) == read(workbook) == read(tmp_path / "piped.gz") == read(plain)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_published_file_has_outputs_alone(run, extension):
    results = read(run(f"share.{extension}", publish=True))
    assert {result.status for result in results} == {"clean", "rewritten"}
    assert all(result.text == (result.output if result.status == "clean" else None) for result in results)
    assert "devanagari" in {result.script for result in results}


def test_a_folder_of_shards_is_read_in_order(run, tmp_path):
    shards = [run("run/part-2.parquet"), run("run/part-10.jsonl", task="classify")]
    (tmp_path / "run/part-11.jsonl").touch()
    warnings = []
    assert read(tmp_path / "run", warn=warnings.append) == read(*shards)
    assert warnings == ["part-11.jsonl holds no posts."]
    (tmp_path / "run/.tameez").mkdir()
    read(tmp_path / "run", warn=warnings.append)
    assert "unfinished run" in warnings[1]


@pytest.mark.parametrize(
    "damage",
    [
        {"status": "fine"},
        {"script": "a post's words"},
        {"reason": "a post's words"},
        {"scores": {"offensive": 1.5}},
        {"scores": {"offensive": float("nan")}},
        {"flags": "offensive"},
        {"edits": [{"start": "x"}]},
    ],
)
def test_a_record_that_is_no_result_is_counted_and_left_out(saved, result, damage):
    path = saved([result("good morning")] * 3)
    with path.open("a", encoding="utf-8") as file:
        file.write(f'{json.dumps(result("odd").to_dict() | damage)}\n{{"id": "cut of')
    warnings = []
    results = Results([path], warnings.append)
    assert (len(list(results)), results.broken) == (3, 2)
    assert warnings[0].startswith("results.jsonl:4 is no result")


def test_edits_that_no_longer_fit_their_text_are_dropped(saved, result):
    rewritten = result("a stupid plan", 0.9, edit=("stupid", "bad"))
    [changed] = read(saved([replace(rewritten, text="so, a stupid plan")]))
    assert (changed.output, changed.edits) == ("a bad plan", [])


def test_a_table_that_a_spreadsheet_saved_with_decimal_commas(run, tmp_path):
    with run("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [[cell.replace("0.", "0,") for cell in row] for row in csv.reader(file)]
    with (tmp_path / "saved.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert read(tmp_path / "saved.csv") == read(tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.csv", "id,text\n1,good morning\n"),
        ("posts.txt", "good morning\n"),
        ("posts.jsonl", '{"text": "good morning"}\n'),
        ("posts.jsonl", '{"text": "good morning", "status": "open"}\n' * 200),
    ],
)
def test_a_dump_is_not_taken_for_results(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(TameezError, match=f"{name} holds no results of tameez"):
        read(tmp_path / name, warn=lambda message: None)


@pytest.mark.parametrize("models", [[], {"classifier": None}, {"thresholds": {"offensive": "high"}}])
def test_a_summary_edited_wrongly_is_not_used(run, models):
    results, warnings = run("a.jsonl"), []
    summary = results.with_name("a.jsonl.summary.json")
    summary.write_text(json.dumps(json.loads(summary.read_bytes()) | {"models": models}), encoding="utf-8")
    assert Results([results], warnings.append).models() == {} and "damaged" in warnings[0]


def test_thresholds_come_from_summaries_that_agree(run, detoxifier, saved, result):
    first, second = run("a.jsonl"), run("b.csv")
    assert Results([first, second], pytest.fail).models() == detoxifier.describe()
    assert Results([first, saved([result("no summary")])], pytest.fail).models() == {}
    first.with_name("a.jsonl.summary.json").write_text("{", encoding="utf-8")
    warnings = []
    assert Results([first], warnings.append).models() == {}
    assert "damaged" in warnings[0]
