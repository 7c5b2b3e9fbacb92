"""Putting the app on a port."""

import ipaddress
import socket
import sys

import uvicorn
from fastapi import FastAPI

from tameez.errors import TameezError
from tameez.serve.connections import MAX_CONNECTIONS, connection_class, tracking_connections

_BACKLOG = 2048  # connections not yet accepted; a client beyond that waits a second to retry


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise TameezError(
            f"Cannot listen on {host!r}, port {port}: {cause}. Give another --host or --port."
        ) from error
    # Connections inherit this. Without it, each reply's body waits for the header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def tune_process() -> None:
    """Settings of the whole process, for a program that does nothing but serve."""
    # A short post gives up the GIL at every model call, and waits this long for a long post to hand it back.
    sys.setswitchinterval(0.0005)
    if sys.platform != "win32":
        import resource

        # The usual limit of 1,024 open files would be reached before idle connections are closed.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_CONNECTIONS + 2 * _BACKLOG
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))


def server_of(app: FastAPI) -> uvicorn.Server:
    """Start it with `.run([listener])`. On Ctrl-C or SIGTERM it answers what it has taken, and then ends."""
    config = uvicorn.Config(
        tracking_connections(app),
        http=connection_class(),
        backlog=_BACKLOG,
        access_log=False,  # It would show ?key=. The gate keeps the log.
        log_config=None,
        log_level="warning",
        lifespan="off",
        ws="none",
    )
    return uvicorn.Server(config)
