"""A stopped run goes on under a release whose bundled classifier has another label."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from tameez.batch.on_ray.shards import Shard
from tameez.errors import TameezError
from tameez.review.reading import Results


@pytest.fixture
def release(stand_in, monkeypatch):
    def install(version, labels, **settings):
        class Bundled(stand_in):
            def describe(self):
                bundled = {"name": "bundled", "digest": version}
                return {"classifier": bundled, "thresholds": dict.fromkeys(labels, 0.5), **settings}

            def _detox(self, post_id, text):
                result = super()._detox(post_id, text)
                return replace(result, scores=result.scores and dict.fromkeys(labels, 0.25))

        Bundled.labels = labels
        monkeypatch.setattr("tameez.batch.run.version", lambda package: version)
        return Bundled()

    return install


OLD, NEW = ("offensive", "threat"), ("offensive", "threat", "sexual")


def stop_at_25(stage, done, share):
    if stage == "Detoxifying" and done >= 25:
        raise KeyboardInterrupt


def labels_in(output):
    return [tuple(result.scores) for result in Results([output], lambda message: None) if result.scores]


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
def test_a_file(run, dump, release, tmp_path, extension):
    output = tmp_path / f"out.{extension}"
    with pytest.raises(KeyboardInterrupt):
        run(dump, output, model=release("0.1.0", OLD), progress=stop_at_25)
    with pytest.raises(TameezError, match="models or their settings"):
        run(dump, output, model=release("0.2.0", NEW, mask=True), resume=True)
    assert run(dump, output, model=release("0.2.0", NEW, mask=False), resume=True).counts["read"] == 40
    assert labels_in(output) == [OLD] * 19 + [NEW] * 13


@pytest.mark.parametrize("name", ["shards", "shards.parquet"])
def test_shards(run, dump, release, tmp_path, monkeypatch, name):
    def made_here(cut, maker, *_):
        yield from (maker.make(item) if isinstance(item, Shard) else item for item in cut())

    monkeypatch.setitem(sys.modules, "tameez.batch.on_ray.actors", SimpleNamespace(shard_files=made_here))
    monkeypatch.setattr("tameez.batch.on_ray.folder.connected", lambda *_: nullcontext())
    monkeypatch.setattr(
        "tameez.batch.on_ray.folder.PickledModel", lambda model, _: SimpleNamespace(predict=model.detox_many)
    )
    monkeypatch.setattr("tameez.batch.on_ray.shards._MIN_POSTS", 25)
    output = tmp_path / name
    with pytest.raises(KeyboardInterrupt):
        run(dump, output, model=release("0.1.0", OLD), engine="ray", progress=stop_at_25)
    assert run(dump, output, model=release("0.2.0", NEW), engine="ray").counts["read"] == 40
    assert labels_in(output) == [OLD] * 20 + [NEW] * 12
    if name.endswith(".parquet"):
        assert pq.read_table(output)["tameez_score_sexual"].null_count == 28
