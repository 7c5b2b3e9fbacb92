import errno
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from tameez.cli import model_options
from tameez.cli.main import app


def test_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"tameez {version('tameez')}\n"


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (KeyboardInterrupt(), 130, "Stopped. Go on later.\n"),
        (
            OSError(errno.ENOSPC, "No space", "out\x1b.csv"),
            1,
            "Error: out\\x1b.csv: No space. Go on later.\n",
        ),
    ],
)
def test_what_stops_a_command_gets_one_line(monkeypatch, error, status, line):
    def fail(_):
        error.add_note("Go on later.")
        raise error

    monkeypatch.setattr(model_options, "parse_thresholds", fail)
    result = CliRunner().invoke(app, ["detox", "--text", "hi"])
    assert (result.exit_code, result.stderr) == (status, line)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "tameez", "detox", "--help"]
    done = subprocess.run(command, capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "onnxruntime", "pandas", "torch"}


@pytest.mark.parametrize(
    ("command", "status", "advice"),
    [
        ("benchmark classifiers -o out --sta-judge judge", 1, "only apply to --coupled"),
        ("evaluate classifier olid --split validation", 2, "dev"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused_at_once(command, status, advice):
    result = CliRunner().invoke(app, command.split())
    assert (result.exit_code, advice in result.stderr) == (status, True)
