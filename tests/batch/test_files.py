import hashlib
import json
import tracemalloc
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tameez.errors import TameezError

READERS = {
    "csv": lambda path: pd.read_csv(path, dtype=str),
    "tsv": lambda path: pd.read_csv(path, dtype=str, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, dtype=str),
    "parquet": pd.read_parquet,
}


def test_a_record_has_the_documented_fields(run, dump, tmp_path, read_jsonl):
    run(dump, tmp_path / "out.jsonl")
    record = read_jsonl(tmp_path / "out.jsonl")[1]
    assert record.pop("source").endswith("posts.jsonl:2")
    assert record == {
        "id": "1000000000000000001",
        "text": "the damn bus is late",
        "script": "latin",
        "status": "rewritten",
        "output": "the bus is late",
        "scores": {"offensive": 0.9, "threat": 0.2},
        "flags": ["offensive"],
        "edits": [{"start": 4, "end": 9, "replacement": ""}],
        "spans": [],
        "reason": None,
        "meta": {"likes": 1},
    }


def test_classify_has_no_rewrite_fields(run, dump, tmp_path, read_jsonl):
    summary = run(dump, tmp_path / "out.jsonl", task="classify")
    run(dump, tmp_path / "out.csv", task="classify")
    assert summary.counts == {"read": 40, "clean": 16, "flagged": 16, "skipped": 8}
    assert not {"output", "edits"} & set(read_jsonl(tmp_path / "out.jsonl")[1])
    assert not {"tameez_output", "tameez_edits"} & set(pd.read_csv(tmp_path / "out.csv"))


@pytest.mark.parametrize("extension", READERS)
def test_a_table_keeps_the_input_columns_and_adds_ours(run, dump, tmp_path, extension):
    run(dump, tmp_path / f"out.{extension}")
    table = READERS[extension](tmp_path / f"out.{extension}")
    ours = "id source text script status output score_offensive score_threat flags edits reason spans"
    assert list(table) == ["id", "text", "likes", *(f"tameez_{name}" for name in ours.split())]
    assert list(table.tameez_id) == list(table.id) == [str(10**18 + n) for n in range(40)]
    assert list(table.tameez_status[:5]) == ["clean", "rewritten", "withheld", "skipped", "clean"]
    assert (table.tameez_output[1], table.tameez_output[4]) == ("the bus is late", "आज मौसम अच्छा है")


def test_a_key_that_comes_late_or_is_one_of_ours_is_kept(run, write_dump, tmp_path):
    dump = write_dump([{"text": "one post"}, {"text": "two posts", "tameez_status": "old"}])
    run(dump, tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert table["input_tameez_status"] == [None, "old"]
    assert (table["tameez_id"], table["tameez_status"]) == (["0", "1"], ["clean", "clean"])


def test_parquet_columns_keep_their_types(run, tmp_path):
    columns = {
        "text": ["a fine day"],
        "user": [2**62],
        "sent": [datetime(2024, 5, 6, 7, 8, tzinfo=UTC)],
        "day": [date(2024, 5, 6)],
        "tags": [["a", "b"]],
        "image": [b"\x00\xff"],
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    run(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet", columns=list(columns)).to_pydict() == columns


def test_the_summary_adds_up_and_vouches_for_the_files(run, dump, tmp_path):
    output = tmp_path / "new folder" / "out.csv"
    run(dump, output)
    summary = json.loads((output.parent / "out.csv.summary.json").read_bytes())
    assert summary["format_version"] == 1
    assert summary["counts"] == {
        "read": 40,
        "clean": 16,
        "rewritten": 8,
        "masked": 0,
        "withheld": 8,
        "skipped": 8,
    }
    assert summary["reasons"] == {"threat": 8, "empty": 8}
    assert summary["flags"] == {"offensive": 8, "threat": 8}
    assert summary["models"]["classifier"]["digest"] == "one"
    assert summary["inputs"][0]["sha256"] == hashlib.sha256(dump.read_bytes()).hexdigest()
    assert summary["output"]["sha256"] == hashlib.sha256(output.read_bytes()).hexdigest()
    assert sorted(path.name for path in output.parent.iterdir()) == ["out.csv", "out.csv.summary.json"]


def test_a_broken_record_is_a_skipped_row_unless_strict(run, write_dump, tmp_path, read_jsonl):
    dump = write_dump([{"text": "one post"}, '{"text": "cut sh', {"text": "three posts"}])
    with pytest.raises(TameezError, match=r"posts.jsonl:2 cannot be read.*--strict"):
        run(dump, tmp_path / "out.jsonl", strict=True)
    assert list(tmp_path.iterdir()) == [dump]

    summary = run(dump, tmp_path / "out.jsonl")
    assert [row["reason"] for row in read_jsonl(tmp_path / "out.jsonl")] == [None, "unreadable", None]
    assert summary.unreadable[0]["source"].endswith("posts.jsonl:2")


def test_notices_are_counted_apart(run, write_dump, tmp_path):
    post = {"id_str": "1", "full_text": "a fine day", "user": {"screen_name": "a"}}
    summary = run(write_dump([post, {"limit": {"track": 3}}, post]), tmp_path / "out.jsonl")
    assert (summary.counts["read"], summary.notices) == (2, 1)


def test_an_existing_output_needs_force(run, dump, tmp_path):
    output = tmp_path / "out.csv"
    output.write_bytes(b"precious")
    for resume in (False, True):
        with pytest.raises(TameezError, match=r"already exists\. Add --force"):
            run(dump, output, resume=resume)
    assert output.read_bytes() == b"precious"
    assert sorted(tmp_path.iterdir()) == [output, dump]
    run(dump, output, force=True)
    assert len(pd.read_csv(output)) == 40


def test_an_output_that_appears_during_the_run_is_not_replaced(run, dump, tmp_path):
    output = tmp_path / "out.csv"
    with pytest.raises(TameezError, match="already exists"):
        run(dump, output, progress=lambda stage, *_: stage == "Writing" and output.write_bytes(b"precious"))
    assert output.read_bytes() == b"precious"


def test_the_input_is_never_overwritten(run, dump, tmp_path):
    before = dump.read_bytes()
    (tmp_path / "link.jsonl").hardlink_to(dump)
    for output in (dump, tmp_path / "link.jsonl", tmp_path / ".." / tmp_path.name / dump.name):
        with pytest.raises(TameezError, match="is the input"):
            run(dump, output, force=True)
    assert dump.read_bytes() == before


def test_a_folder_of_the_spools_name_is_left_alone(run, dump, tmp_path):
    (tmp_path / "out.csv.partial").mkdir()
    (tmp_path / "out.csv.partial" / "notes.txt").touch()
    with pytest.raises(TameezError, match="did not make it"):
        run(dump, tmp_path / "out.csv", force=True)
    assert (tmp_path / "out.csv.partial" / "notes.txt").exists()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.pdf", {}, "End the name in one of .jsonl"),
        ("out.xlsx", {"raw_csv": True}, "only applies to a .csv"),
        ("out.csv", {"sample": 0}, "at least 1"),
        ("out.csv", {"keep": ["likes"]}, "only applies to --publish"),
        ("out.csv", {"publish": True, "task": "classify"}, "use it with detox"),
        ("out.csv", {"text_column": "nope"}, "nope"),
    ],
)
def test_a_wrong_request_is_refused_and_leaves_nothing(run, dump, tmp_path, name, options, message):
    with pytest.raises(TameezError, match=message):
        run(dump, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [dump]


def test_the_output_stays_out_of_an_input_folder(run, dump, tmp_path):
    with pytest.raises(TameezError, match="lies in the input folder"):
        run(tmp_path, tmp_path / "results" / "out.csv")


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx"])
def test_rows_are_not_held_in_memory(run, write_dump, tmp_path, extension):
    def peak(posts):
        dump = write_dump({"text": "a fine day", "bulk": f"{n} " + "x" * 20_000} for n in range(posts))
        tracemalloc.start()
        try:
            run(dump, tmp_path / f"{posts}.{extension}")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # Both inputs are past what the reader looks ahead at. Holding the added rows would take 12 MB.
    smaller = peak(600)
    assert peak(1200) - smaller < 3_000_000


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
def test_a_folder_of_results_reads_back_as_the_same_posts(run, write_dump, tmp_path, read_jsonl, extension):
    texts = ["@asha the damn bus & train", "=1+1, आज\nand \\n", "-5"]
    retweets = [
        {"id_str": f"1{n}", "text": "RT @a: cut…", "retweeted_status": {"text": text}}
        for n, text in enumerate(texts)
    ]
    run(write_dump(retweets), tmp_path / "first" / f"out.{extension}")
    run(tmp_path / "first", tmp_path / "second.jsonl")
    again = read_jsonl(tmp_path / "second.jsonl")
    assert [(record["id"], record["text"]) for record in again] == [
        *zip(["10", "11", "12"], texts, strict=True)
    ]


def test_an_input_in_the_working_folder_is_not_overwritten(run, tmp_path):
    posts = tmp_path / "out.csv.partial" / "rows"
    posts.parent.mkdir()
    posts.write_bytes(b"a fine day")
    with pytest.raises(TameezError, match="where this run works"):
        run(posts, tmp_path / "out.csv", force=True)
    assert posts.read_bytes() == b"a fine day"


@pytest.mark.parametrize("engine", ["local", "ray"])
@pytest.mark.parametrize(
    "url", ["s3://bucket/out.jsonl", "gs://b/out.parquet", "file:///out.jsonl", "hdfs://"]
)
def test_a_url_is_refused_as_an_output(run, dump, tmp_path, monkeypatch, url, engine):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TameezError, match="is a URL"):
        run(dump, url, engine=engine)
    assert list(tmp_path.iterdir()) == [dump]


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data + b'{"text": "one more"}\n',
        lambda data: data.replace(b"bus", b"cab"),
    ],
    ids=["shrinks", "grows", "is edited"],
)
def test_an_input_that_changes_during_the_run_fails_it(run, long_dump, tmp_path, change):
    def progress(stage, done, share):
        if (stage, done) == ("Detoxifying", 100):
            long_dump.write_bytes(change(long_dump.read_bytes()))

    with pytest.raises(TameezError, match=r"long.jsonl changed while it was being read"):
        run(long_dump, tmp_path / "out.jsonl", progress=progress)
    assert not (tmp_path / "out.jsonl").exists()


def test_a_file_on_standard_input_is_watched_too(run, long_dump, tmp_path, monkeypatch):
    with long_dump.open(encoding="utf-8") as file, pytest.raises(TameezError, match="changed while"):
        monkeypatch.setattr("sys.stdin", file)
        run(
            "-",
            tmp_path / "out.jsonl",
            progress=lambda _, done, __: done == 100 and long_dump.write_bytes(b""),
        )
