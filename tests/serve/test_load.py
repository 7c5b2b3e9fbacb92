"""One client's posts or connections do not shut another out."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
import requests

from tameez.serve import connections

ONE = {"texts": ["good morning"]}
LONG = " and more" * 100
HEADERS = b"POST /v1/classify HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n"


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60)
    connection.sendall(sent)
    return connection


def request_for(*texts):
    body = json.dumps({"texts": texts}).encode()
    return HEADERS % len(body) + body


def read_until_closed(connection):
    """Times out on one that stays open."""
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(4096):
            received += chunk
    return received


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("sent", [b"", b"POST /v1/cla"])
def test_a_connection_without_a_request_is_closed(serve, troubled, monkeypatch, sent):
    server = serve(troubled)
    with connect(server, request_for("wait")) as working:
        assert troubled.holding.wait(60)
        monkeypatch.setattr(connections, "SECONDS_FOR_HEADERS", 0.05)
        with connect(server, sent) as idle:
            assert read_until_closed(idle) == b""
        troubled.let_go.set()
        assert working.recv(12) == b"HTTP/1.1 200"
        with suppress(ConnectionError):
            working.sendall(sent)  # which stops uvicorn's own timer
        assert b"results" in read_until_closed(working)


@pytest.mark.parametrize("sent", [b"", HEADERS % 50 + b"{"])
def test_the_longest_idle_connection_makes_room_and_a_working_one_stays(serve, troubled, monkeypatch, sent):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 4)
    monkeypatch.setattr(connections, "SECONDS_FOR_HEADERS", 600)
    server = serve(troubled)
    with ExitStack() as stack:
        working = stack.enter_context(connect(server, request_for("wait")))
        assert troubled.holding.wait(60)
        idle = [stack.enter_context(connect(server, sent)) for _ in range(8)]
        assert requests.get(f"{server.url}/health").ok
        assert server.post("/v1/classify", ONE).ok
        assert [read_until_closed(connection) for connection in idle[:5]] == [b""] * 5
        troubled.let_go.set()
        assert working.recv(12) == b"HTTP/1.1 200"


def test_work_is_dropped_when_its_client_hangs_up(serve, troubled):
    server = serve(troubled, max_queue=12)
    with connect(server, request_for("wait" + LONG, "second" + LONG, "third" + LONG)):
        assert troubled.holding.wait(60)
        assert server.post("/v1/classify", {"texts": [LONG]}).status_code == 503
    wait_until(lambda: any("/v1/classify abandoned" in line for line in server.log))
    troubled.let_go.set()
    assert server.post("/v1/classify", {"texts": [LONG]}).ok
    assert troubled.seen == ["wait" + LONG, LONG]


def test_long_posts_hold_up_no_short_one(serve, troubled):
    server = serve(troubled, max_queue=8)
    with ThreadPoolExecutor() as pool:
        held = [pool.submit(server.post, "/v1/classify", {"texts": ["wait" + LONG]}) for _ in range(3)]
        try:
            wait_until(
                lambda: any(" 503 " in line for line in server.log)
            )  # so two are in, and fill the queue
            assert server.post("/v1/classify", ONE).ok
        finally:
            troubled.let_go.set()
    assert sorted(reply.result().status_code for reply in held) == [200, 200, 503]
    texts = ["one", LONG, *map(str, range(20)), LONG + "!"]
    assert [each["text"] for each in server.post("/v1/classify", {"texts": texts}).json()["results"]] == texts


def test_a_full_queue_refuses_at_once_and_recovers(serve, troubled):
    server = serve(troubled, max_queue=3)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(server.post, "/v1/classify", {"texts": ["wait", "next"]})
        try:
            assert troubled.holding.wait(60)
            assert server.post("/v1/classify", ONE).ok  # it fits, and does not wait for the batch
            for texts in (["one", "two"], ["a long post " * 30]):
                busy = server.post("/v1/classify", {"texts": texts})
                assert (busy.json()["error"]["status"], busy.headers["Retry-After"]) == ("UNAVAILABLE", "1")
            assert requests.get(f"{server.url}/health").ok
        finally:
            troubled.let_go.set()
    assert [result["text"] for result in held.result().json()["results"]] == ["wait", "next"]
    assert server.post("/v1/classify", {"texts": ["fail"] * 3}).status_code == 500
    assert server.post("/v1/classify", {"texts": ["an idle server takes more"] * 9}).ok
