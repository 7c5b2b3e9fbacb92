"""What a run keeps of its input: several text columns, and Parquet's types."""

import csv
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tameez import Detoxifier, Options, run_dump

ROWS = [
    {"id": "a", "title": "you are a fucking idiot", "body": "that is all for today"},
    {"id": "b", "title": "the library opens on Monday", "body": ""},
]


@pytest.fixture(scope="module")
def detoxifier():
    return Detoxifier()


def run(detoxifier, source, output, **options):
    return run_dump(detoxifier, source, output, Options(task="classify", workers=1, **options))


@pytest.mark.parametrize("asked", [None, ["title", "body"]])
@pytest.mark.parametrize("name", ["posts.csv", "posts.jsonl"])
def test_each_text_column_gets_its_own_result(detoxifier, tmp_path, name, asked):
    pd.DataFrame(ROWS).to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "posts.jsonl").write_text("\n" + "\n".join(map(json.dumps, ROWS)))
    summary = run(detoxifier, tmp_path / name, tmp_path / "out.jsonl", text_column=asked)
    records = list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines()))
    assert [(r["id"], r["source"], r["column"], r["status"]) for r in records] == [
        ("a", f"{name}:2#title", "title", "flagged"),
        ("a", f"{name}:2#body", "body", "clean"),
        ("b", f"{name}:3#title", "title", "clean"),
    ]
    assert summary.columns == {"title": 2, "body": 1}


@pytest.mark.parametrize(("asked", "last"), [(None, "tameez_column"), (["body"], "tameez_spans")])
def test_a_table_names_the_column_only_where_there_are_several(detoxifier, tmp_path, asked, last):
    pd.DataFrame(ROWS).to_csv(tmp_path / "posts.csv", index=False)
    summary = run(detoxifier, tmp_path / "posts.csv", tmp_path / "out.csv", text_column=asked)
    header = next(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (header[-1], summary.settings["text_column"]) == (last, asked and "body")


def test_a_frame_gets_columns_for_its_titles(detoxifier):
    results = detoxifier.classify_frame(pd.DataFrame(ROWS))
    assert list(results["tameez_status"]) == ["clean", "skipped"]
    assert list(results["tameez_title_status"]) == ["flagged", "clean"]


def test_parquet_keeps_its_types_and_partitions(detoxifier, tmp_path):
    when = datetime(2024, 5, 6, 7, 8, tzinfo=UTC)
    far = pa.array([10**15, 0], pa.timestamp("ms", "UTC"))
    table = pa.table(
        {
            "text": ["good morning all", "see you soon"],
            "user": [
                {"id": 2**62, "seen": [when], "key": b"\xff", "day": date(2024, 1, 2), "at": time(3)},
                None,
            ],
            "counts": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
            "vector": pa.array([[0.5, 1], [2, 3]], pa.list_(pa.float32(), 2)),
            "price": [Decimal("1.50"), None],
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "naive": pa.array([when.replace(tzinfo=None), None], pa.timestamp("ms")),
            "exact": pa.array([1_700_000_000_123_456_789, 0], pa.timestamp("ns", "Asia/Kolkata")),
            "far": far,
            "far_day": pa.array([4_000_000, 1], pa.date32()),
            "far_inside": pa.StructArray.from_arrays([far], ["until"]),
        }
    )
    (folder := tmp_path / "posts" / "lang=hi%2Den" / "year=2024").mkdir(parents=True)
    pq.write_table(table, folder / "part-0.parquet")
    run(detoxifier, tmp_path / "posts", tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(table.column_names).equals(pq.ParquetFile(folder / "part-0.parquet").read())
    assert written.select(["lang", "year"]).to_pylist() == [{"lang": "hi-en", "year": 2024}] * 2


def test_escaped_posts_are_judged_as_typed_and_counted(detoxifier, tmp_path):
    typed = "आज मौसम अच्छा है"
    (tmp_path / "posts.txt").write_text(f"{typed}\n{typed.encode()!r}\n", encoding="utf-8")
    summary = run(detoxifier, tmp_path / "posts.txt", tmp_path / "out.jsonl")
    plain, escaped = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert (escaped["text"], escaped["scores"], summary.decoded) == (typed, plain["scores"], 1)
