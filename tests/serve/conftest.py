"""Real servers on loopback."""

import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests

from tameez import Detoxifier
from tameez.serve.app import create_app
from tameez.serve.server import listen, server_of, url_of
from tameez.serve.settings import Settings


@pytest.fixture(scope="session")
def detoxifier():
    return Detoxifier()


class Troubled:
    """A Detoxifier that holds a post starting with "wait" until let go, and fails on one with "fail"."""

    def __init__(self, detoxifier):
        self._detoxifier, self.seen = detoxifier, []
        self.holding, self.let_go = threading.Event(), threading.Event()

    def __getattr__(self, name):
        return getattr(self._detoxifier, name)

    def classify_many(self, texts):
        return self._detoxifier.classify_many(map(self._met, texts))

    def detox_many(self, texts):
        return self._detoxifier.detox_many(map(self._met, texts))

    def _met(self, text):
        self.seen.append(text)
        if text.startswith("wait"):
            self.holding.set()
            assert self.let_go.wait(60)
        if text.startswith("fail"):
            raise ValueError(text)
        return text


@pytest.fixture
def troubled(detoxifier, serve):
    """After `serve`, so that its posts are let go before the servers stop."""
    model = Troubled(detoxifier)
    yield model
    model.let_go.set()


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve(detoxifier):
    """Start a server with these settings. It has its `url`, its `log`, `post` and `stop`."""
    with ExitStack() as stack:

        def start(model=detoxifier, **settings):
            log, listener = [], stack.enter_context(listen("127.0.0.1", 0))
            url, server = url_of(listener), server_of(create_app(model, Settings(**settings), log.append))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()

            def stop():
                server.should_exit = True
                thread.join()

            def post(path, body=None, **options):
                return requests.post(url + path, json=body, timeout=60, **options)

            stack.callback(stop)
            return SimpleNamespace(url=url, log=log, post=post, stop=stop)

        yield start
