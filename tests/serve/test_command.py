import os
import re
import signal
import subprocess
import sys

import pytest
import requests
from typer.testing import CliRunner

from tameez.cli.main import app
from tameez.serve.server import listen


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_serves_on_loopback_until_ctrl_c(tmp_path):
    (tmp_path / "terms.toml").write_text('block = ["mango"]', encoding="utf-8")
    options = ["--port", "0", "--threshold", "hate=0", "--terms", tmp_path / "terms.toml"]
    command = [sys.executable, "-m", "tameez", "serve", *options]
    environment = os.environ | {"TAMEEZ_API_KEY": "sesame"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            assert requests.post(f"{url}/v1/classify", json={"texts": ["mango"]}).status_code == 401
            reply = requests.post(f"{url}/v1/classify?key=sesame", json={"texts": ["mango"]})
            assert reply.json()["results"][0]["flags"] == ["offensive", "hate"]
        finally:
            server.send_signal(signal.SIGINT)
        log = server.stdout.read()
    assert re.sub(r" \d+ ms", "", log).splitlines() == ["POST - 401", "POST /v1/classify 200", "Stopped."]
    assert server.returncode == 130


def test_a_port_in_use_is_explained():
    with listen("127.0.0.1", 0) as taken:
        done = CliRunner().invoke(app, ["serve", "--port", str(taken.getsockname()[1])])
    assert (done.exit_code, "Give another --host or --port" in done.stderr) == (1, True)


@pytest.mark.parametrize("key", ["", "two words", "कुंजी"])
def test_a_key_that_cannot_work_is_refused(key):
    done = CliRunner().invoke(app, ["serve"], env={"TAMEEZ_API_KEY": key})
    assert (done.exit_code, "The API key is empty, or" in done.stderr) == (1, True)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "tameez.serve.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in CliRunner().invoke(app, ["serve"]).stderr
