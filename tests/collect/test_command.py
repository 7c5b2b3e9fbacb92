import signal
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from tameez.cli.main import app
from tameez.dumps.reading import Dump


def run(*arguments):
    return CliRunner().invoke(app, ["collect", *map(str, arguments)])


def start(*arguments):
    command = [sys.executable, "-m", "tameez", "collect", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")


def wait_for_lines(path, count):
    deadline = time.monotonic() + 60
    while not path.exists() or path.read_bytes().count(b"\n") < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("command", "term", "is_told"),
    [("search", "--keyword", True), ("search", "--account", False), ("stream", "--keyword", False)],
)
def test_retweets_are_not_promised_where_x_gives_none(x, output, command, term, is_told):
    x.connections = [[0]]
    result = run(command, term, "rain", "--retweets", "--max-posts", 1, "-o", output)
    assert (result.exit_code, "returns no retweets" in result.stderr) == (0, is_told)


def test_a_search_writes_what_detox_reads(x, output):
    result = run("search", "--hashtag", "rain", "--since", "2026-03-01", "--max-posts", 12, "-o", output)
    assert "holds 12 posts" in result.stderr
    assert x.reads[0]["query"] == "#rain -is:retweet"
    assert [post.text for post in Dump([output.parent])] == [f"बारिश & chai {number}" for number in range(12)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--query", "rain"], "Missing option"),
        (["--query", "rain", "--max-posts", 0], "Invalid value"),
        (["--max-posts", 10], "Say what to collect"),
        (["--query", "rain", "--hashtag", "snow", "--max-posts", 10], "sent as it is"),
    ],
)
@pytest.mark.parametrize("command", ["search", "stream"])
def test_a_mistaken_command_costs_nothing(x, output, command, arguments, message):
    result = run(command, *arguments, "-o", output)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not x.reads


def test_a_failure_halfway_says_what_is_safe(x, output):
    x.faults = [None, (402, {})]
    result = run("search", "--query", "rain", "--max-posts", 300, "-o", output)
    assert result.exit_code == 1
    assert "no credit left" in result.stderr
    assert "100 posts are safe" in result.stderr


def test_a_killed_search_resumes(x, output, saved):
    x.faults = [None, "hang"]
    arguments = ["search", "--keyword", "rain", "--max-posts", 250, "-o", output]
    with start(*arguments) as process:
        assert x.hanging.wait(60)
        process.kill()
    assert run(*arguments, "--resume").exit_code == 0
    assert saved() == [x.post(number) for number in range(250)]
    assert x.served == 250


def test_a_killed_stream_resumes_and_clears_its_old_rule(x, output, saved):
    x.connections = [[0, 1, "hang"], [2, 3, 4]]
    arguments = ["stream", "--keyword", "rain", "--max-posts", 4, "-o", output]
    with start(*arguments) as process:
        wait_for_lines(output, 2)
        process.kill()
    assert len(x.rules) == 1
    assert run(*arguments, "--resume").exit_code == 0
    assert (saved(), x.rules) == ([x.post(number) for number in range(4)], [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_a_stream_tidily(x, output):
    x.connections = [[0, 1, "hang"]]
    with start("stream", "--keyword", "rain", "--max-posts", 4, "-o", output) as process:
        wait_for_lines(output, 2)
        process.send_signal(signal.SIGINT)
        messages = process.communicate()[1]
    assert (process.returncode, x.rules) == (130, [])
    assert "add --resume" in messages
