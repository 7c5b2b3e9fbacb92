"""The Ray Data pipeline: one task that reads, and an autoscaling pool of actors that make shards."""

import logging
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import ray
import ray.data

from tameez.batch.machine import WORKERS_FOR_A_GPU
from tameez.batch.on_ray.cluster import last_line
from tameez.batch.on_ray.shards import EndOfInput, Shard, ShardFile, ShardMaker
from tameez.batch.reading import Warn
from tameez.batch.row import decode_post
from tameez.errors import TameezError

Cut = Callable[[], Iterator[Shard | EndOfInput]]

_MAX_DEATHS = 3


def shard_files(
    cut: Cut, maker: ShardMaker, workers: int | None, uses_gpu: bool, warn: Warn
) -> Generator[ShardFile | EndOfInput, None, None]:
    """Each shard's file as it is made, in any order."""
    room = int(ray.cluster_resources().get("CPU", 0))
    if uses_gpu:
        room = min(room, int(ray.cluster_resources().get("GPU", 0)) * WORKERS_FOR_A_GPU)
    if not room:  # The first actor's request is what makes an autoscaler add a node.
        warn(f"The Ray cluster has no {'GPU' if uses_gpu else 'CPU'} yet. Waiting for a node that has one.")
    # Ray Data grows a pool whose actors average 1.75 tasks in flight, so each must be allowed two.
    pool = ray.data.ActorPoolStrategy(
        min_size=max(1, min(workers or room, room)), max_size=workers, max_tasks_in_flight_per_actor=2
    )
    start = ray.data.from_items([0])
    # Ray Data would merge shards into blocks of 128 MB, and give each block to one actor.
    start.context.target_max_block_size = start.context.target_min_block_size = 1
    start.context.max_consecutive_actor_init_deaths = _MAX_DEATHS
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
        fn_constructor_args=[maker, uuid4().hex],
        batch_size=None,
        batch_format="pyarrow",
        compute=pool,
        num_cpus=1,
        num_gpus=1 / WORKERS_FOR_A_GPU if uses_gpu else 0,
    )
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)  # It would print its plan, and tracebacks for errors that we report.
    try:
        for block in files.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            yield from _unpacked(block)
    except ray.exceptions.RayError as error:
        raise TameezError(f"Ray gave up on a shard: {last_line(error)}") from error
    finally:
        logger.setLevel(level)


def _read(_: pa.Table, cut: Cut, directory: Path) -> Iterator[pa.Table]:
    """It gives the same blocks every time, so Ray can run it again if its process dies."""
    with chdir(directory):
        try:
            yield from map(_packed, cut())
        except TameezError as error:
            yield _packed(error)


class _Actor:
    def __init__(self, maker: ShardMaker, run_id: str) -> None:
        self._maker, self._run_id = maker, run_id

    def __call__(self, block: pa.Table) -> Iterator[pa.Table]:
        try:
            for item in _unpacked(block):
                yield _packed(self._make(item) if isinstance(item, Shard) else item)
        except TameezError as error:
            yield _packed(error)

    def _make(self, shard: Shard) -> ShardFile:
        # Ray would retry for ever a shard that kills every actor. A mark for each attempt outlives them.
        marks = Path(tempfile.gettempdir(), f"tameez-{self._run_id}-{shard.number}")
        try:
            with marks.open("ab") as file:
                deaths = file.tell()
                file.write(b".")
            if deaths >= _MAX_DEATHS:
                source = decode_post(shard.posts[0][1]).source
                raise TameezError(
                    f"{deaths} Ray actors died on the shard that starts at {source}. "
                    "If memory ran out, try fewer --workers."
                )
            return self._maker.make(shard)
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
