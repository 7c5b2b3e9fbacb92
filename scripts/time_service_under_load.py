"""How long a short post waits for `tameez serve` while another client is being costly.

python -m scripts.time_service_under_load

It starts its own server on loopback, sends it a fixed amount of each kind of load, and fails if a short post
is refused or takes over a second. On a busy machine, read the last column: the most processor time that the
server spent, on all of its work, while one short post waited.
"""

import json
import random
import socket
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

import emoji
import psutil
from time_service import INVENTED, client, server

from scripts.markdown_tables import print_table
from tameez.dumps.post import LONGEST_POST
from tameez.serve.server import tune_process

SHORT_POSTS = 20
LIMIT_SECONDS = 1.0
_EMOJI = sorted(each for each in emoji.EMOJI_DATA if len(each) == 1)
rng = random.Random(0)
numbers = count()  # no post is sent twice, or a cache would answer it


def post() -> str:
    number = next(numbers)
    return INVENTED[number % len(INVENTED)].format(number)


def long_post() -> str:
    return ". ".join(post() for _ in range(LONGEST_POST // 50))[:LONGEST_POST]


def emoji_post(length: int) -> str:
    return "".join(rng.choices(_EMOJI, k=length))


def request(*texts: str) -> bytes:
    body = json.dumps({"texts": texts}, ensure_ascii=False).encode()
    return b"POST /v1/detox HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


# What each of the other client's connections sends, and whether it then hangs up.
LOADS: dict[str, tuple[Callable[[], list[bytes]], bool]] = {
    "none": (list, False),
    "1,100 idle connections": (lambda: [b""] * 1100, False),
    "1,100 unfinished requests": (lambda: [request("hello")[:-5]] * 1100, False),
    "three long posts, abandoned": (lambda: [request(long_post(), long_post(), long_post())], True),
    "two posts of 48 KB of emoji": (lambda: [request(emoji_post(12_000)) for _ in range(2)], False),
    "100,000 random emoji": (lambda: [request(emoji_post(LONGEST_POST))], False),
    "two posts of 100,000 characters": (lambda: [request(long_post()) for _ in range(2)], False),
}


class Wait(NamedTuple):
    seconds: float
    server_seconds: float


def wait_for_a_short_post(port: int, process: psutil.Process) -> Wait:
    before = sum(process.cpu_times()[:2])
    [reply] = client(port, "/v1/detox", [[post()]])
    return Wait(reply.seconds if reply.status == 200 else float("inf"), sum(process.cpu_times()[:2]) - before)


def waits_under(port: int, messages: list[bytes], hangs_up: bool) -> list[Wait]:
    [process] = psutil.Process().children()
    with ExitStack() as connections:
        for message in messages:
            connections.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(message)
        time.sleep(0.1)  # for the work to start
        if hangs_up:
            connections.close()
        waits = [wait_for_a_short_post(port, process) for _ in range(SHORT_POSTS)]
    # Long posts take turns, so this one returns when the load has gone.
    client(port, "/v1/classify", [[" ".join(post() for _ in range(20))]])
    return waits


def main() -> None:
    tune_process()  # for its limit on open files
    with server([]) as port:
        client(port, "/v1/detox", [["a damn good warm-up"]])
        waits = {name: waits_under(port, make(), hangs_up) for name, (make, hangs_up) in LOADS.items()}
    rows, slow = [], []
    for name, each in waits.items():
        seconds, server_seconds = zip(*each, strict=True)
        figures = statistics.median(seconds), max(seconds), max(server_seconds)
        rows.append([name, *(f"{1000 * figure:,.0f}" for figure in figures)])
        slow += [name] * (max(seconds) > LIMIT_SECONDS)
    print_table(["another client's load", "median ms", "slowest ms", "most server CPU ms"], rows)
    if slow:
        raise SystemExit(f"A short post was refused or slow under: {'; '.join(slow)}.")


if __name__ == "__main__":
    main()
