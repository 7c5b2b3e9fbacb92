import hashlib
import json

import pytest
from typer.testing import CliRunner

from tameez.cli.main import app
from tameez.corpora import sources


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A local copy that holds "uli" and lacks "other"."""
    file = sources.PinnedFile("a.csv", "unused", hashlib.sha256(b"rows").hexdigest())
    source = sources.Source("Some posts", "train", "CC0", "A paper", "Its authors", (file,))
    monkeypatch.setattr(sources, "catalogue", lambda: {"uli": source, "other": source})
    (tmp_path / "uli").mkdir()
    (tmp_path / "uli/a.csv").write_bytes(b"rows")
    return lambda *arguments: CliRunner().invoke(app, ["corpora", *arguments, "--corpora", str(tmp_path)])


def test_a_pipe_gets_the_list_as_json_lines(run):
    listed = [json.loads(line) for line in run("list").stdout.splitlines()]
    assert [(each["name"], each["licence"], each["present"]) for each in listed] == [
        ("uli", "CC0", True),
        ("other", "CC0", False),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["uli"], 0, "uli is in"),
        (["uli-hi"], 0, "uli is in"),
        (["--all"], 1, "a.csv is missing"),
        (["ulli"], 1, "Choose from: uli, other"),
        ([], 1, "names of corpora or --all"),
    ],
)
def test_get(run, arguments, status, message):
    result = run("get", *arguments)
    assert result.exit_code == status
    assert message in result.stderr
