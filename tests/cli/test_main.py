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


def test_an_unknown_split_is_refused_with_the_known_ones():
    result = CliRunner().invoke(app, ["evaluate", "classifier", "olid", "--split", "validation"])
    assert result.exit_code == 2 and "dev" in result.stderr


@pytest.mark.parametrize("command", ["evaluate classifier", "corpora prepare", "memes"])
def test_a_command_that_reads_one_text_column_refuses_two(command):
    result = CliRunner().invoke(app, [*command.split(), "a.csv", "--text-column", "a", "--text-column=b"])
    assert result.exit_code == 1 and "takes one --text-column" in result.stderr
