"""Reaching Ray, and the Ray Data pipeline: one task that reads, and a pool of actors that judge."""

import logging
import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch
from uuid import uuid4

import pyarrow as pa
import ray
import ray.data

from tameez.batch.judge import JudgeMany, PackedJudge
from tameez.batch.machine import WORKERS_FOR_A_GPU, default_workers
from tameez.batch.on_ray.shards import EndOfInput, Shard, ShardFile, ShardMaker
from tameez.batch.row import decode_post
from tameez.errors import TameezError

Cut = Callable[[], Iterator[Shard | EndOfInput]]

_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Ray would take 30% of the memory, and the reader would fill it.
_STORE_BYTES = 300_000_000
_STORE_BYTES_AN_ACTOR = 64_000_000
_MOST_STORE_BYTES_ON_A_MAC = 2**31  # Ray refuses more.
_MOST_DEATHS = 3


@contextmanager
def connected(address: str | None, workers: int | None, uses_gpu: bool) -> Iterator[None]:
    """Use the cluster that this program has joined, or the one at `address`, or start one on this machine."""
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    # Ray's core prints notes for its own developers, as errors, on every run.
    quiet = {"RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")}
    with patch.dict(os.environ, _NO_STATISTICS | quiet):
        if ray.is_initialized():
            yield
            return
        try:
            if address == "local":
                _start_here(workers or default_workers(uses_gpu))
            else:
                _join(address)
            yield
        finally:
            ray.shutdown()


def _start_here(cores: int) -> None:
    store = _STORE_BYTES + _STORE_BYTES_AN_ACTOR * cores
    if sys.platform == "darwin":
        store = min(store, _MOST_STORE_BYTES_ON_A_MAC)
    with (
        # These two keep every port on loopback, in Ray's processes and in this one.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # With the dashboard and statistics off, this process still asks cloud metadata services where it is.
        patch("ray._private.node.Node.start_api_server"),
    ):
        try:
            ray.init(
                "local",
                num_cpus=cores,
                object_store_memory=store,
                include_dashboard=False,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
        except (RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise TameezError(
                f"Ray could not start: {_last_line(error)} Try fewer --workers, or leave out --engine ray."
            ) from error


def _join(address: str) -> None:
    if "://" in address:
        raise TameezError(
            "Ray Data does not work through Ray Client. Run tameez on a node of the cluster, "
            "with --ray-address auto or HOST:PORT."
        )
    host, _, port = address.rpartition(":")
    try:
        if port.isdigit():  # Ray would go on trying a wrong address for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, OverflowError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise TameezError(
            f"Cannot join the Ray cluster at {address}: {_last_line(error)} "
            "Check the address, and run tameez on one of the cluster's nodes."
        ) from error


def shard_files(
    cut: Cut, maker: ShardMaker, judge: PackedJudge, workers: int | None, uses_gpu: bool
) -> Generator[ShardFile | EndOfInput, None, None]:
    """Each shard's file as it is made, in any order."""
    room = int(ray.cluster_resources().get("CPU", 0))
    if uses_gpu:
        room = min(room, int(ray.cluster_resources().get("GPU", 0)) * WORKERS_FOR_A_GPU)
    if not room:
        raise TameezError(f"The Ray cluster has no {'GPU' if uses_gpu else 'CPU'}. Add a node that has one.")
    workers = workers or room

    start = ray.data.from_items([0])
    # Ray Data would merge shards into blocks of 128 MB, and give each block to one actor.
    start.context.target_max_block_size = start.context.target_min_block_size = 1
    start.context.max_consecutive_actor_init_deaths = _MOST_DEATHS
    start.context.enable_progress_bars = start.context.print_on_execution_start = False
    files = start.map_batches(
        _read,  # type: ignore[arg-type]  # Ray's types know nothing of fn_args.
        fn_args=[cut, Path.cwd()],
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=0,
        label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},  # where the input is
    ).map_batches(
        _Actor,
        fn_constructor_args=[maker, judge, uuid4().hex],
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=min(workers, room), max_size=workers, max_tasks_in_flight_per_actor=2
        ),
        num_cpus=1,
        num_gpus=1 / WORKERS_FOR_A_GPU if uses_gpu else 0,
    )
    try:
        with patch.object(logging.getLogger("ray.data"), "handlers", [logging.NullHandler()]):
            for block in files.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                yield from _unpacked(block)
    except ray.exceptions.RayError as error:
        raise TameezError(f"Ray gave up on a shard: {_last_line(error)}") from error


def _read(_: pa.Table, cut: Cut, directory: Path) -> Iterator[pa.Table]:
    """It gives the same blocks every time, so Ray can run it again if its process dies."""
    with chdir(directory):
        try:
            yield from map(_packed, cut())
        except TameezError as error:
            yield _packed(error)


class _Actor:
    def __init__(self, maker: ShardMaker, judge: PackedJudge, run_id: str) -> None:
        self._maker, self._run_id = maker, run_id
        self._judge_many: JudgeMany | TameezError
        try:
            self._judge_many = judge.load()
        except TameezError as error:
            self._judge_many = TameezError(f"A Ray actor could not load the models. {error}")

    def __call__(self, block: pa.Table) -> Iterator[pa.Table]:
        try:
            for item in _unpacked(block):
                yield _packed(self._make(item) if isinstance(item, Shard) else item)
        except TameezError as error:
            yield _packed(error)

    def _make(self, shard: Shard) -> ShardFile:
        if isinstance(self._judge_many, TameezError):
            raise self._judge_many
        # Ray would retry for ever a shard that kills every actor. A mark for each attempt outlives them.
        marks = Path(tempfile.gettempdir(), f"tameez-{self._run_id}-{shard.number}")
        try:
            with marks.open("ab") as file:
                deaths = file.tell()
                file.write(b".")
            if deaths >= _MOST_DEATHS:
                source = decode_post(shard.posts[0][1]).source
                raise TameezError(
                    f"{deaths} Ray actors died on the shard that starts at {source}. "
                    "If memory ran out, try fewer --workers."
                )
            return self._maker.make(shard, self._judge_many)
        finally:
            marks.unlink(missing_ok=True)


def _packed(item: object) -> pa.Table:
    """One row holds a whole shard, since the records of a dump need not share their columns."""
    return pa.table({"item": pa.array([pickle.dumps(item)], pa.large_binary())})


def _unpacked(block: Any) -> Iterator[Any]:
    """A user's mistake travels as an item, or Ray would wrap it in a traceback."""
    for item in map(pickle.loads, block["item"].to_pylist()):
        if isinstance(item, TameezError):
            raise item
        yield item


def _last_line(error: Exception) -> str:
    return f"{str(error).strip().rpartition(chr(10))[2].rstrip('.')}."
