"""Today's code opens what release 0.1.0 wrote. The archive is never made again: a new format gets another.

It holds tiny models of a toy language in which "stupid" and "idiot" are rude and red pictures are hateful,
and what the commands made with them.
"""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file
from typer.testing import CliRunner

from tameez import Detoxifier, MemeJudge, load_posts
from tameez.batch.summary import Summary
from tameez.cli.main import app
from tameez.collect.collection import open_collection
from tameez.review.reading import Results

MODELS = "--classifier classifier --normalizer normalizer --workers 1"
RESUME = f"detox posts.csv -o stopped.jsonl --resume {MODELS}"
RAY = f"detox posts.csv -o shards --engine ray {MODELS}"
TRAIN = "train classifier labelled.csv -o checkpoint --recipe checkpoint.toml --start-from classifier"
BENCHMARK = (
    "benchmark classifiers labelled.csv -o benchmark --recipe benchmark.toml --model BERT-Capsule --seeds 1"
)


@pytest.fixture(autouse=True)
def _among_the_samples(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("stored-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAMEEZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tameez.batch.run.version", lambda package: "99.0")


def tameez(command, status=0):
    done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done.stderr


def records(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def test_model_folders():
    detoxifier = Detoxifier("classifier", "normalizer")
    for stored in records("results.jsonl")[:3]:
        result = detoxifier.detox(stored["text"])
        assert (result.status, result.output) == (stored["status"], stored["output"])
        assert result.scores == pytest.approx(stored["scores"], abs=0.01)


@pytest.mark.parametrize(
    ("image", "text", "score"),
    [
        ("red.png", "the bus is late", 0.988),
        ("blue.png", "the bus is late", 0),
        ("blue.png", "stupid bus", 1),
    ],
)
def test_a_model_of_memes(image, text, score):
    assert MemeJudge("memes").classify(image, text=text).scores == pytest.approx({"hateful": score}, abs=0.01)


def test_a_checkpoint_with_its_model_and_recipe():
    assert "Going on from the checkpoint at step 9 of 18" in tameez(TRAIN)
    assert Detoxifier("checkpoint").classify("the stupid bus").flags == ["offensive"]


def test_a_terms_file():
    detoxifier = Detoxifier("classifier", "normalizer", terms="terms.toml")
    assert detoxifier.detox("the jalopy is late").output == "the bus is late"
    assert [detoxifier.classify(f"the {word} bus").status for word in ("idiot", "slow")] == [
        "clean",
        "flagged",
    ]


@pytest.mark.parametrize(
    "name", [*(f"results.{end}" for end in "jsonl csv tsv xlsx parquet".split()), "shards"]
)
def test_results_and_their_summary(name):
    results = Results([Path(name)], pytest.fail)
    found = [result.to_dict() for result in results]
    expected = [
        {key: ({"spans": []} | record)[key] for key in found[0]} for record in records("results.jsonl")
    ]
    expected[3]["text"] = found[3]["text"]  # a table cannot tell an empty post from a missing one
    assert found == expected
    assert results.models()["thresholds"] == {"offensive": 0.5}


@pytest.mark.parametrize(("name", "count"), [("classified.jsonl", 5), ("published.csv", 2)])
def test_results_with_fewer_fields(name, count):
    assert f"reports on {count} results." in tameez(f"report {name} --sheet-rows 0")


def test_todays_results_have_every_field_that_they_had():
    tameez(f"detox posts.csv -o new.jsonl {MODELS}")
    tameez(f"detox posts.csv -o new.csv {MODELS}")
    assert records("new.jsonl")[1].keys() >= records("results.jsonl")[1].keys()
    assert set(pd.read_csv("new.csv")) >= set(pd.read_csv("results.csv"))
    new, old = (json.loads(Path(f"{name}.csv.summary.json").read_bytes()) for name in ("new", "results"))
    assert new.keys() >= old.keys()


def test_a_stopped_run():
    rows = Path("stopped.jsonl.partial/rows")
    rows.write_bytes(
        rows.read_bytes().replace(b"0.9999", b"0.75")
    )  # no model gives this: it must be recalled
    assert "models or their settings" in tameez(f"{RESUME} --threshold offensive=0.9", status=1)
    assert "tameez 0.1.0 began this run" in tameez(RESUME)
    assert [record["id"] for record in records("stopped.jsonl")] == ["11", "12", "13", "14", "15"]
    assert records("stopped.jsonl")[1]["scores"] == {"offensive": 0.75}


def test_new_bundled_weights_stop_a_resume_only_within_one_release():
    def run(release, digest, **given):
        models = {"classifier": {"name": "bundled", "digest": digest}, "thresholds": {"hate": digest / 10}}
        models["given_thresholds"] = given
        return Summary(tameez_version=release, task="detox", models=models, settings={}, counts={})

    assert run("0.2", digest=2).differences(run("0.1", digest=1)) == []
    assert run("0.2", digest=2, hate=0.9).differences(run("0.1", digest=1))
    assert run("0.1", digest=2).differences(run("0.1", digest=1)) == ["the models or their settings"]


def test_a_finished_run_on_ray_is_not_done_again(monkeypatch):
    monkeypatch.setattr("tameez.batch.on_ray.folder.connected", None)
    assert "shards holds 5 rows" in tameez(RAY)


@pytest.mark.parametrize("source", ["prepared", "review.csv"])
def test_a_prepared_corpus_and_a_review_sheet(source):
    posts = load_posts(source)
    [label] = posts.labels
    assert len(posts.table) == 96
    assert (posts.table[label] == posts.table["text"].str.contains("stupid|idiot")).all()


def test_a_scored_sheet():
    tameez("corpora prepare posts.csv --scores scored.csv -o corpus")
    rows = [row for split in ("train", "dev", "test") for row in records(f"corpus/{split}.jsonl")]
    assert {row["id"]: row["label"] for row in rows} == {"11": "0", "12": "1", "13": "2", "15": "0"}


def test_benchmark_runs():
    stored = json.loads(Path("benchmark/results.json").read_bytes())
    Path("benchmark/results.json").unlink()
    assert "Running" not in tameez(BENCHMARK)
    for new, old in zip(json.loads(Path("benchmark/results.json").read_bytes()), stored, strict=True):
        assert new.keys() >= old.keys()
        assert (new["model"], new["macro_f1"]) == (old["model"], old["macro_f1"])


def test_a_collection():
    request = {"command": "search", "query": "bus -is:retweet", "since": None, "until": None}
    with open_collection(Path("collected.jsonl"), request, resume=True) as collection:
        assert (collection.posts, collection.next_token) == (10, "b2")


def test_cached_words(monkeypatch):
    monkeypatch.setattr("tameez.multimodal.ocr.rapid.version", lambda package: "3.10.0")
    monkeypatch.setattr("tameez.multimodal.ocr.reader._METHOD", 1)
    monkeypatch.setattr("tameez.multimodal.ocr.rapid.Rapid.pieces", None)
    assert MemeJudge(classifier="classifier").classify("words.png").text == "the bus is late"


# A later format need keep nothing but its version. tests/corpora has the collector's and the sheet's.
@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("classifier/config.json", RESUME),
        ("normalizer/config.json", RESUME),
        ("memes/config.json", "memes red.png --model memes"),
        ("stopped.jsonl.partial/run.json", RESUME),
        ("results.csv.summary.json", f"detox posts.csv -o results.csv --resume {MODELS}"),
        ("shards/.tameez/run", RAY),
        ("prepared/corpus.json", "evaluate classifier prepared --classifier classifier"),
        ("benchmark/runs/bert-capsule-seed1.json", BENCHMARK),
    ],
)
def test_a_newer_format_is_refused_and_kept(file, command):
    Path(file).write_bytes(b'{"format_version": 99}')
    assert "newer tameez" in tameez(command, status=1)
    assert Path(file).read_bytes() == b'{"format_version": 99}'


def test_a_newer_checkpoint_is_refused_and_kept():
    file = "checkpoint/checkpoint.safetensors"
    save_file({}, file, {"progress": '{"format_version": 99}'})
    assert "newer tameez" in tameez(TRAIN, status=1)
    with safe_open(file, "np") as kept:
        assert kept.metadata() == {"progress": '{"format_version": 99}'}
