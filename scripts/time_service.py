"""Latency and throughput of `tameez serve`, with every reply checked against its request.

python -m scripts.time_service
python -m scripts.time_service --clients 1 32 --requests 500 --texts my_posts.csv -- --threads 4

It starts its own server. Options after `--` go to that.
"""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from scripts.markdown_tables import print_table
from tameez.dumps.reading import Dump

OUTCOMES = ("right", "busy", "lost", "wrong")
# One in five needs a rewrite. Each gets a new number, or a cache would make the server look quick.
INVENTED = [
    "the metro was {} minutes late again this morning, and nobody at the station could say why",
    "thanks for recipe {}, we made it on Sunday and the kids finished all of it",
    "platform {} pe milte hain, chai meri taraf se, bas time pe aa jaana",
    "इस साल {} किलोमीटर चला, अब थोड़ा आराम करूँगा #fitness",
    "this stupid app has crashed {} times today and support still has not answered",
]


class Reply(NamedTuple):
    seconds: float
    status: int | None
    body: bytes


@contextmanager
def server(options: Sequence[str]) -> Iterator[int]:
    """Give the port of a new server, which has nothing in its cache."""
    command = [sys.executable, "-m", "tameez", "serve", "--port", "0", *options]
    environment = {name: value for name, value in os.environ.items() if name != "TAMEEZ_API_KEY"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", line)):
                raise SystemExit(f"The server did not start on loopback: {line}")
            # A log that nobody read would fill its pipe and stop the server.
            threading.Thread(target=deque, args=(process.stderr, 0), daemon=True).start()
            yield int(address[1])
        finally:
            process.terminate()
            process.wait()


def client(port: int, path: str, batches: Sequence[list[str]]) -> list[Reply]:
    """One connection, which sends each request as soon as the last is answered."""
    replies = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for texts in batches:
            started = time.perf_counter()
            try:
                connection.request("POST", path, json.dumps({"texts": texts}).encode())
                response = connection.getresponse()
                status, body = response.status, response.read()
            except (OSError, HTTPException):
                connection.close()
                status, body = None, b""
            replies.append(Reply(time.perf_counter() - started, status, body))
    return replies


def load(port: int, path: str, batches: Sequence[list[str]], clients: int) -> tuple[list[Reply], float]:
    """The replies, in the order of `batches`, and the seconds that they took together."""
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        shares = list(pool.map(lambda at: client(port, path, batches[at::clients]), range(clients)))
    seconds = time.perf_counter() - started
    return [shares[at % clients][at // clients] for at in range(len(batches))], seconds


def outcome(reply: Reply, texts: list[str], first_seen: dict[str, Any]) -> str:
    """A right reply has the request's texts in order, each with the record that it got in every other run."""
    if reply.status != 200:
        return {503: "busy", None: "lost"}.get(reply.status, "wrong")
    results = json.loads(reply.body)["results"]
    if [(result.pop("id"), result["text"]) for result in results] != [
        (str(n), t) for n, t in enumerate(texts)
    ]:
        return "wrong"
    return "right" if all(first_seen.setdefault(each["text"], each) == each for each in results) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 32])
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--batch", type=int, default=1, help="posts in a request")
    parser.add_argument("--task", choices=["detox", "classify"], default="detox")
    parser.add_argument("--texts", type=Path, help="a dump whose posts are sent in place of invented ones")
    parser.add_argument("serve_options", nargs="*")
    args = parser.parse_args()
    texts: Iterator[str] = map(str.format, cycle(INVENTED), count())
    if args.texts:
        texts = cycle(post.text for post in Dump([args.texts]) if post.text)
    batches = [list(islice(texts, args.batch)) for _ in range(args.requests)]

    first_seen: dict[str, Any] = {}
    totals: Counter[str] = Counter()

    def row(clients: int) -> list[str]:
        with server(args.serve_options) as port:
            client(port, f"/v1/{args.task}", [["a damn good warm-up"]])
            replies, seconds = load(port, f"/v1/{args.task}", batches, clients)
        counts = Counter(outcome(*pair, first_seen) for pair in zip(replies, batches, strict=True))
        totals.update(counts)
        waits = [1000 * reply.seconds for reply in replies if reply.status == 200]
        if len(waits) < 2:
            raise SystemExit(f"Too few requests were answered to time them: {dict(counts)}")
        centiles = statistics.quantiles(waits, n=100, method="inclusive")
        figures = [clients, len(waits) * args.batch / seconds, centiles[49], centiles[94], centiles[98]]
        return [f"{figure:,.0f}" for figure in (*figures, *(counts[name] for name in OUTCOMES))]

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print_table(["clients", "posts/s", "median ms", "p95 ms", "p99 ms", *OUTCOMES], map(row, args.clients))
    if faults := totals["lost"] + totals["wrong"]:
        raise SystemExit(f"{faults:,} replies were lost or wrong.")


if __name__ == "__main__":
    main()
