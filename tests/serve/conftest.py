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
