"""A stand-in for X on this machine. Every test here is pointed at it, and can reach nothing else."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tameez.collect import failures


class LocalX(ThreadingHTTPServer):
    """`faults` are the next answers to a search or a stream: a (status, body[, headers]), None for the
    usual answer, "hang" or "drop". `connections` are the lines that each stream sends before it ends.
    """

    token = "invented-token%3D123"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.available = 1000
        self.served = 0
        self.reads = []
        self.faults = []
        self.connections = []
        self.rules = []
        self.rules_when_streaming = None
        self.hanging = threading.Event()
        self.closing = threading.Event()

    @staticmethod
    def post(number):
        return {"id": str(1900000000000000000 - number), "text": f"बारिश &amp; chai {number}"}

    def page(self, parameters):
        start, size = int(parameters.get("next_token", 0)), int(parameters["max_results"])
        if not 10 <= size <= 100:
            return 400, {"errors": [{"message": "max_results must be between 10 and 100"}]}
        posts = [self.post(number) for number in range(start, min(start + size, self.available))]
        self.served += len(posts)
        more = {"next_token": str(start + size)} if start + size < self.available else {}
        return 200, {**({"data": posts} if posts else {}), "meta": {"result_count": len(posts), **more}}

    def change_rules(self, change):
        for rule in change.get("add", []):
            if rule["value"].count("(") != rule["value"].count(")"):
                return 200, {"errors": [{"title": "UnprocessableEntity", "details": ["Unmatched bracket"]}]}
            self.rules.append({**rule, "id": f"7{len(self.rules)}"})
        self.rules = [
            rule for rule in self.rules if rule["id"] not in change.get("delete", {}).get("ids", [])
        ]
        return 200, {"meta": {}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        x, url = self.server, urlsplit(self.path)
        if self.headers["Authorization"] != f"Bearer {x.token}":
            return self.answer(401, {"title": "Unauthorized", "detail": "Unauthorized"})
        if url.path == "/2/tweets/search/stream/rules":
            return self.answer(200, {"data": x.rules} if x.rules else {"meta": {"result_count": 0}})
        x.reads.append(dict(parse_qsl(url.query)))
        fault = x.faults.pop(0) if x.faults else None
        if isinstance(fault, tuple):
            return self.answer(*fault)
        if fault:
            return self.end(fault)
        if url.path == "/2/tweets/search/recent":
            return self.answer(*x.page(x.reads[-1]))
        return self.stream() if url.path == "/2/tweets/search/stream" else self.answer(404, {})

    def do_POST(self):
        self.answer(
            *self.server.change_rules(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )

    def answer(self, status, body, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for header in [*headers, ("Content-Length", len(content)), ("Connection", "close")]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def stream(self):
        x = self.server
        x.rules_when_streaming = [rule["value"] for rule in x.rules]
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        with suppress(ConnectionError):
            for line in x.connections.pop(0) if x.connections else []:
                if isinstance(line, str):
                    return self.end(line)
                chunk = (
                    line if isinstance(line, bytes) else json.dumps({"data": x.post(line)}).encode() + b"\r\n"
                )
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
        return None

    def end(self, how):
        if how == "hang":
            self.server.hanging.set()
            self.server.closing.wait()
        self.close_connection = True

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def x(monkeypatch):
    look_up = socket.getaddrinfo

    def only_local_x(host, port, *arguments, **options):
        assert (host, port) == server.server_address, "a test tried to reach another host"
        return look_up(host, port, *arguments, **options)

    with LocalX() as server:
        monkeypatch.setattr(socket, "getaddrinfo", only_local_x)
        monkeypatch.setenv("TAMEEZ_X_API", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("X_BEARER_TOKEN", server.token)
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the collector would have slept."""
    seconds = []
    monkeypatch.setattr(failures, "sleep", seconds.append)
    return seconds


@pytest.fixture
def output(tmp_path):
    return tmp_path / "posts.jsonl"


@pytest.fixture
def saved(output):
    """Read the posts in the output."""

    def read():
        found = [json.loads(line).get("data", []) for line in output.read_bytes().splitlines()]
        return [post for data in found for post in (data if isinstance(data, list) else [data])]

    return read
