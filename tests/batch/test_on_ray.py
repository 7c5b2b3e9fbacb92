"""One real Ray on loopback serves all these tests."""

import hashlib
import json
import os
import socket
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyarrow.parquet as pq
import pytest

from tameez import Detoxifier
from tameez.batch.on_ray.shards import Shard
from tameez.errors import TameezError


@pytest.fixture(scope="module")
def cluster():
    """Its address."""
    import ray

    from tameez.batch.on_ray.cluster import connected

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        patch.setenv("RAY_worker_niceness", "0")  # Or the tests that run alongside starve its actors.
        with connected("local", workers=2, uses_gpu=False):
            yield ray.get_runtime_context().gcs_address


@pytest.fixture
def on_ray(run):
    return lambda *paths, **options: run(*paths, engine="ray", **{"workers": 2} | options)


def shards(folder):
    return sorted(folder.glob("part-*"))


def joined(folder):
    return b"".join(shard.read_bytes() for shard in shards(folder))


def test_shards_equal_the_local_output_after_an_actors_death_and_after_a_rerun(
    cluster, run, on_ray, mortal, stand_in, long_dump, dump, tmp_path
):
    inputs, folder = [long_dump, dump], tmp_path / "shards"
    local = run(inputs, tmp_path / "out.jsonl")
    judge = mortal(deaths=1)
    summary = on_ray(inputs, folder, judge=judge)
    assert judge.pids("died")
    assert joined(folder) == (tmp_path / "out.jsonl").read_bytes()
    assert replace(summary, output=None, models={}) == replace(local, output=None, models={})
    assert {note.read_text(encoding="utf-8") for note in judge.notes.glob("loaded-*")} == {"."}
    listing = "".join(f"{hashlib.sha256(s.read_bytes()).hexdigest()}  {s.name}\n" for s in shards(folder))
    assert summary.output["sha256"] == hashlib.sha256(listing.encode()).hexdigest()

    for words, change in {"the models": {"judge": stand_in()}, "--sample": {"sample": 9}}.items():
        with pytest.raises(TameezError, match=f"another run: {words}"):
            on_ray(inputs, folder, **{"judge": judge} | change)
    assert on_ray(inputs, folder, judge=judge) == summary

    lost, cut, *kept = shards(folder)
    written = [shard.stat().st_mtime_ns for shard in kept]
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:99])
    assert on_ray(inputs, folder, judge=judge, workers=1) == summary
    assert joined(folder) == (tmp_path / "out.jsonl").read_bytes()
    assert [shard.stat().st_mtime_ns for shard in kept] == written


def test_one_file_spreads_over_the_actors_and_parquet_shards_share_their_columns(
    cluster, run, on_ray, mortal, long_dump, tmp_path
):
    judge = mortal()
    run(long_dump, tmp_path / "out.parquet", task="classify", sample=1490)
    on_ray(long_dump, tmp_path / "shards.parquet", judge=judge, task="classify", sample=1490)
    assert len(judge.pids("judged")) == 2
    assert pq.read_table(tmp_path / "shards.parquet").equals(pq.read_table(tmp_path / "out.parquet"))


def test_a_shard_that_kills_every_actor_is_an_error(cluster, on_ray, mortal, dump, tmp_path):
    with pytest.raises(TameezError, match=r"3 Ray actors died on the shard that starts at posts.jsonl:1\."):
        on_ray(dump, tmp_path / "shards", judge=mortal(deaths=99), workers=1)
    assert not (tmp_path / "shards").exists()


def test_bad_input_is_told_plainly(cluster, on_ray, mortal, long_dump, tmp_path):
    with pytest.raises(TameezError, match=r"^long.jsonl:701 cannot be read"):
        on_ray(long_dump, tmp_path / "shards", judge=mortal(), strict=True, workers=1)
    assert not (tmp_path / "shards" / "_SUCCESS").exists()


def test_the_command_joins_a_cluster_by_address_with_the_bundled_models(cluster, dump, tmp_path):
    command = [sys.executable, "-m", "tameez", "detox", dump.name, "--workers", "1"]
    # A driver on Linux would otherwise look for the address of this machine's network card.
    environment = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    for more in (["-o", "out.jsonl"], ["-o", "shards", "--engine", "ray", "--ray-address", cluster]):
        subprocess.run([*command, *more], cwd=tmp_path, env=environment, check=True)
    assert joined(tmp_path / "shards") == (tmp_path / "out.jsonl").read_bytes()
    assert json.loads((tmp_path / "shards.summary.json").read_bytes())["output"]["shards"] == 1


def test_our_cluster_listens_on_loopback_alone_and_has_no_dashboard(cluster):
    family = psutil.Process().children(recursive=True)
    family = [process for process in family if process.status() != psutil.STATUS_ZOMBIE]
    servers = [process for process in family if process.name().startswith(("gcs_server", "raylet"))]
    sockets = [each for process in servers for each in process.net_connections("inet")]
    assert sockets
    assert all(ip_address(each.laddr.ip.removeprefix("::ffff:")).is_loopback for each in sockets)
    assert not any(
        "dashboard.py" in word for child in psutil.Process().children() for word in child.cmdline()
    )


@pytest.mark.parametrize(
    ("output", "options", "words"),
    [
        ("shards.csv", {}, "cannot write .csv"),
        ("shards", {"publish": True}, "--publish makes one file"),
        ("mine", {"force": True}, "no shards of ours"),
        ("mine/notes.txt", {"force": True}, "is a file"),
        (".", {}, "where this run works"),
    ],
)
def test_a_wrong_request_is_refused_and_touches_nothing(on_ray, dump, tmp_path, output, options, words):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").touch()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(TameezError, match=words):
        on_ray(dump, tmp_path / output, **options)
    assert sorted(tmp_path.rglob("*")) == before


def test_an_address_with_no_cluster_is_refused(dump, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        flags = ["--engine", "ray", "--ray-address", f"127.0.0.1:{deaf.getsockname()[1]}"]
        command = [sys.executable, "-m", "tameez", "classify", dump, "-o", tmp_path / "shards", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr.startswith("Error: Cannot join the Ray cluster at 127.0.0.1")
    assert not (tmp_path / "shards").exists()


def test_a_pipe_is_refused(on_ray, tmp_path):
    with pytest.raises(TameezError, match="reads files"):
        on_ray("-", tmp_path / "shards")


def test_a_missing_ray_gives_the_pip_command(on_ray, dump, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "tameez.batch.on_ray.cluster", raising=False)
    with pytest.raises(TameezError, match=r'pip install ".\[ray\]"'):
        on_ray(dump, tmp_path / "shards")


def test_a_ray_that_will_not_start_is_told_plainly_and_a_mac_asks_for_no_more_than_it_may(monkeypatch):
    from ray._private.ray_constants import MAC_DEGRADED_PERF_MMAP_SIZE_LIMIT

    from tameez.batch.on_ray import cluster

    def refuse(address, object_store_memory, **_):
        assert object_store_memory <= MAC_DEGRADED_PERF_MMAP_SIZE_LIMIT
        raise ValueError("Too little memory")

    monkeypatch.setattr(cluster.ray, "init", refuse)
    monkeypatch.setattr(cluster, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(TameezError, match=r"Ray could not start: Too little memory\. Try fewer"):
        cluster._start_here(32)


@pytest.fixture
def without_a_cluster(monkeypatch):
    from tameez.batch.on_ray import cluster

    def made_here(cut, maker, judge, *_):
        yield from (maker.make(item, judge.load()) if isinstance(item, Shard) else item for item in cut())

    monkeypatch.setattr(cluster, "connected", lambda *_: nullcontext())
    monkeypatch.setattr(cluster, "shard_files", made_here)


def test_shards_that_another_release_cut_elsewhere_are_made_again(
    on_ray, without_a_cluster, write_dump, tmp_path, monkeypatch
):
    dump, output = write_dump([{"text": f"bus {number}"} for number in range(6)]), tmp_path / "shards"
    for size in (3, 2):
        monkeypatch.setattr("tameez.batch.on_ray.shards._FEWEST_POSTS", size)
        on_ray(dump, output, judge=Detoxifier())
        (output / "_SUCCESS").unlink()
    assert [len(file.read_bytes().splitlines()) for file in sorted(output.glob("part-*"))] == [2, 2, 2]


def test_strict_does_not_pass_on_finished_shards_that_skipped_a_record(
    on_ray, without_a_cluster, write_dump, tmp_path
):
    dump = write_dump([{"text": "a fine day"}, '{"text": "cut sh'])
    on_ray(dump, tmp_path / "shards", judge=Detoxifier())
    with pytest.raises(TameezError, match=r"^posts.jsonl:2 cannot be read"):
        on_ray(dump, tmp_path / "shards", judge=Detoxifier(), strict=True)
    assert (tmp_path / "shards" / "_SUCCESS").exists()
