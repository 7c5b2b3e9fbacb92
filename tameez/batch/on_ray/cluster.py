"""Joining a Ray cluster, or starting one that contacts no outside address."""

import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tameez.batch.machine import default_workers
from tameez.errors import TameezError, needs_extra

# Ray reads these two once, on import.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Under `uv run`, Ray would upload the working folder, dumps and all.
_NO_UPLOAD = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Ray's core prints notes for its own developers, as errors, on every run.
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal"}
# Ray would take 30% of the memory, and the reader would fill it.
_STORE_BYTES = 300_000_000
_STORE_BYTES_PER_ACTOR = 64_000_000
_MAX_STORE_BYTES_ON_A_MAC = 2**31

_set_on_import: set[str] = set()


@contextmanager
def connected(address: str | None, workers: int | None, uses_gpu: bool) -> Iterator[None]:
    """Use the cluster that this program has joined, or the one at `address`, or start one on this machine."""
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    settings = {name: os.environ.get(name, value) for name, value in (_QUIET | _NO_UPLOAD).items()}
    settings |= _NO_STATISTICS | (_LOOPBACK_ONLY if address == "local" else {})
    needed = {*(_LOOPBACK_ONLY if address == "local" else ()), *(_NO_UPLOAD if "UV" in os.environ else ())}
    if "ray" not in sys.modules:
        _set_on_import.update(settings)
    too_late = sorted(name for name in needed - _set_on_import if os.environ.get(name) != settings[name])
    with _environment(settings), needs_extra("ray"):
        import ray

        if ray.is_initialized():
            yield
            return
        if too_late:
            raise TameezError(
                "Ray was imported before tameez could keep it from opening ports or uploading files. "
                f"Call ray.init yourself first, or set {' and '.join(too_late)} to 0 before that import."
            )
        try:
            if address == "local":
                _start_here(ray, workers or default_workers(uses_gpu))
            else:
                _join(ray, address)
            yield
        finally:
            ray.shutdown()


def _start_here(ray: Any, cores: int) -> None:
    store = _STORE_BYTES + _STORE_BYTES_PER_ACTOR * cores
    try:
        ray.init(
            "local",
            num_cpus=cores,
            object_store_memory=min(store, _MAX_STORE_BYTES_ON_A_MAC) if sys.platform == "darwin" else store,
            include_dashboard=False,
            # Ray starts the dashboard's process regardless, and that asks cloud metadata services where it
            # runs, even with statistics off. Given a port that cannot be bound, Ray goes on without it.
            dashboard_port=-1,
            resources={"TPU": 0},  # Ray would ask Google's metadata service about any that it found.
            logging_level=logging.CRITICAL,
            log_to_driver=False,
        )
    except Exception as error:  # A start that times out raises a bare Exception.
        raise TameezError(
            f"Ray could not start: {last_line(error)} Try fewer --workers, or leave out --engine ray."
        ) from error


def _join(ray: Any, address: str) -> None:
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
            f"Cannot join the Ray cluster at {address}: {last_line(error)} "
            "Check the address, and run tameez on one of the cluster's nodes."
        ) from error


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(before)


def last_line(error: Exception) -> str:
    return f"{str(error).strip().rpartition(chr(10))[2].rstrip('.')}."
