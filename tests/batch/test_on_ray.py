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
from tameez.batch.on_ray.cluster import connected
from tameez.batch.on_ray.shards import Shard
from tameez.errors import TameezError


@pytest.fixture(scope="module")
def cluster():
    """Its address."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        # Should a new Ray make an HTTP request after all, it still does not leave this machine.
        for scheme in ("http", "https"):
            patch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        patch.setenv("RAY_worker_niceness", "0")  # Or the tests that run alongside starve its actors.
        with connected("local", workers=2, uses_gpu=False):
            yield sys.modules["ray"].get_runtime_context().gcs_address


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
    model = mortal(deaths=1)
    summary = on_ray(inputs, folder, model=model)
    assert model.pids("died")
    assert joined(folder) == (tmp_path / "out.jsonl").read_bytes()
    assert replace(summary, output=None, models={}) == replace(local, output=None, models={})
    assert {note.read_text(encoding="utf-8") for note in model.notes.glob("loaded-*")} == {"."}
    listing = "".join(f"{hashlib.sha256(s.read_bytes()).hexdigest()}  {s.name}\n" for s in shards(folder))
    assert summary.output["sha256"] == hashlib.sha256(listing.encode()).hexdigest()

    for words, change in {"the models": {"model": stand_in()}, "--sample": {"sample": 9}}.items():
        with pytest.raises(TameezError, match=f"Cannot resume: {words}"):
            on_ray(inputs, folder, **{"model": model} | change)
    assert on_ray(inputs, folder, model=model) == summary

    lost, cut, *kept = shards(folder)
    written = [shard.stat().st_mtime_ns for shard in kept]
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:99])
    assert on_ray(inputs, folder, model=model, workers=1) == summary
    assert joined(folder) == (tmp_path / "out.jsonl").read_bytes()
    assert [shard.stat().st_mtime_ns for shard in kept] == written


def test_a_pool_grows_from_a_cluster_without_workers_and_parquet_shards_share_their_columns(
    cluster, run, on_ray, mortal, long_dump, tmp_path, monkeypatch
):
    model, warnings, ray = mortal(quorum=2), [], sys.modules["ray"]
    resources = ray.cluster_resources
    # As an autoscaling cluster answers, until the run has asked for a node.
    monkeypatch.setattr(ray, "cluster_resources", lambda: resources() if warnings else {})
    run(long_dump, tmp_path / "out.parquet", task="classify", sample=1490)
    options = {"task": "classify", "sample": 1490, "workers": None}
    on_ray(long_dump, tmp_path / "shards.parquet", model=model, warn=warnings.append, **options)
    assert "no CPU yet" in warnings[0]
    assert len(model.pids("scored")) == 2
    assert pq.read_table(tmp_path / "shards.parquet").equals(pq.read_table(tmp_path / "out.parquet"))


def test_a_shard_that_kills_every_actor_is_an_error(cluster, on_ray, mortal, dump, tmp_path):
    with pytest.raises(TameezError, match=r"3 Ray actors died on the shard that starts at posts.jsonl:1\."):
        on_ray(dump, tmp_path / "shards", model=mortal(deaths=99), workers=1)
    assert not (tmp_path / "shards").exists()


def test_bad_input_is_told_plainly(cluster, on_ray, mortal, long_dump, tmp_path):
    with pytest.raises(TameezError, match=r"^long.jsonl:701 cannot be read"):
        on_ray(long_dump, tmp_path / "shards", model=mortal(), strict=True, workers=1)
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
    with pytest.raises(TameezError, match=r'pip install ".\[ray\]"'):
        on_ray(dump, tmp_path / "shards")


@pytest.fixture
def failing_ray(monkeypatch):
    """A Ray that notes how it was started, and then fails."""

    def init(address, **options):
        ray.options, ray.environment = options, dict(os.environ)
        raise Exception("Too little memory")

    ray = SimpleNamespace(init=init, is_initialized=lambda: False, shutdown=lambda: None)
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr("tameez.batch.on_ray.cluster._set_on_import", set())
    for name in ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_ENABLE_UV_RUN_RUNTIME_ENV", "UV"):
        monkeypatch.delenv(name, raising=False)
    return ray


def test_a_ray_that_will_not_start_is_told_plainly_and_a_mac_asks_for_no_more_than_it_may(
    failing_ray, monkeypatch
):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(TameezError, match="not start: Too little memory"), connected("local", 32, False):
        pass
    assert failing_ray.options["object_store_memory"] == 2**31
    assert failing_ray.environment["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] == "0"
    assert "RAY_ENABLE_UV_RUN_RUNTIME_ENV" not in os.environ


@pytest.mark.parametrize(("address", "setting"), [("local", "OSX_CLUSTER"), ("auto", "UV_RUN_RUNTIME_ENV")])
def test_a_ray_that_was_imported_without_our_settings_is_not_started(
    failing_ray, monkeypatch, address, setting
):
    monkeypatch.setenv("UV", "uv")
    with pytest.raises(TameezError, match=f"imported before.*{setting}"), connected(address, 1, False):
        pass


@pytest.fixture
def without_a_cluster(monkeypatch):
    def made_here(cut, maker, *_):
        yield from (maker.make(item) if isinstance(item, Shard) else item for item in cut())

    monkeypatch.setattr("tameez.batch.on_ray.folder.connected", lambda *_: nullcontext())
    monkeypatch.setitem(sys.modules, "tameez.batch.on_ray.actors", SimpleNamespace(shard_files=made_here))


def test_shards_that_another_release_cut_elsewhere_are_made_again(
    on_ray, without_a_cluster, write_dump, tmp_path, monkeypatch
):
    dump, output = write_dump([{"text": f"bus {number}"} for number in range(6)]), tmp_path / "shards"
    for size in (3, 1, 2):
        monkeypatch.setattr("tameez.batch.on_ray.shards._MIN_POSTS", size)
        on_ray(dump, output, model=Detoxifier())
        (output / "_SUCCESS").unlink()
    assert [len(file.read_bytes().splitlines()) for file in sorted(output.glob("part-*"))] == [2, 2, 2]


def test_strict_does_not_pass_on_finished_shards_that_skipped_a_record(
    on_ray, without_a_cluster, write_dump, tmp_path
):
    dump = write_dump([{"text": "a fine day"}, '{"text": "cut sh'])
    on_ray(dump, tmp_path / "shards", model=Detoxifier())
    with pytest.raises(TameezError, match=r"^posts.jsonl:2 cannot be read"):
        on_ray(dump, tmp_path / "shards", model=Detoxifier(), strict=True)
    assert (tmp_path / "shards" / "_SUCCESS").exists()


def test_an_input_that_changes_leaves_the_folder_unfinished(on_ray, without_a_cluster, dump, tmp_path):
    def progress(stage, done, share):
        if stage == "Detoxifying":
            dump.write_bytes(b"")

    with pytest.raises(TameezError, match="changed while it was being read"):
        on_ray(dump, tmp_path / "shards", model=Detoxifier(), progress=progress)
    assert not (tmp_path / "shards" / "_SUCCESS").exists()
