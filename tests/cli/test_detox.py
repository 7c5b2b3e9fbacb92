"""The real command with the bundled models. The batch tests cover the rest with a stand-in."""

import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tameez.cli.main import app

CIVIL = "what a lovely morning for a walk"
RUDE = "this fucking printer is broken again"
COMMAND = [sys.executable, "-m", "tameez"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal or pipe")


def tameez(*arguments, stdin=None):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], input=stdin)


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.csv").write_text(f"id,text\n7,@asha {CIVIL}\n8,{RUDE}\n9,\n", encoding="utf-8")
    return tmp_path / "posts.csv"


def test_a_pipe_gets_json_lines():
    result = tameez("detox", "--text", CIVIL, "--text", RUDE)
    civil, rude = records(result)
    assert (civil["status"], civil["output"]) == ("clean", CIVIL)
    assert "offensive" in rude["flags"]
    assert "fucking" not in (rude["output"] or "")
    assert result.stderr == ""


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input_is_read_and_accounted_for(arguments):
    result = tameez("classify", *arguments, stdin=f"{CIVIL}\n{RUDE}\n")
    assert [record["status"] for record in records(result)] == ["clean", "flagged"]
    assert "2 read = 1 clean + 1 flagged + 0 skipped" in result.stderr


def test_a_threshold_moves_the_flag():
    [record] = records(tameez("classify", "--text", CIVIL, "--threshold", "offensive=0"))
    assert record["flags"] == ["offensive"]


@pytest.mark.parametrize("task", ["detox", "classify"])
def test_terms_and_the_first_stage_reach_the_models(posts, tmp_path, task):
    (tmp_path / "terms.toml").write_text('block = ["morning"]', encoding="utf-8")
    flags = ["--terms", tmp_path / "terms.toml", "--no-first-stage", "--device", "cpu", "--workers", 2]
    assert tameez(task, posts, "-o", tmp_path / "out.jsonl", *flags).exit_code == 0
    summary = json.loads((tmp_path / "out.jsonl.summary.json").read_bytes())
    assert (summary["flags"]["offensive"], summary["models"]["first_stage"]) == (2, False)


def test_a_file_goes_to_a_file(posts, tmp_path):
    output = tmp_path / "out.csv"
    result = tameez("detox", posts, "-o", output)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "3 read = 1 clean" in result.stderr
    assert f"7,'@asha {CIVIL}," in output.read_text(encoding="utf-8")

    assert "--force" in tameez("detox", posts, "-o", output).stderr
    assert "Cannot resume" in tameez("detox", posts, "-o", output, "--resume", "--threshold", "hate=1").stderr
    assert tameez("detox", posts, "-o", output, "--force", "--raw-csv").exit_code == 0
    assert f"7,@asha {CIVIL}," in output.read_text(encoding="utf-8")


def test_publish_and_sample_reach_the_run(posts):
    published = records(tameez("detox", posts, "--publish", "--keep", "id"))
    assert published[0] == {"id": "1", "status": "clean", "output": f"[user] {CIVIL}", "meta": {"id": "7"}}
    result = tameez("classify", posts, "--sample", 2, "--seed", 5)
    assert len(records(result)) == 2
    assert "a sample of 3, seed 5" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing\x1b[2J.csv"], "missing\\x1b[2J.csv"),
        (["posts.csv", "--text-column", "nope"], "nope"),
        (["posts.csv", "--text", "hi"], "not both"),
        (["posts.csv", "--resume"], "Add -o"),
        (["posts.csv", "-o", "posts.csv", "--force"], "never overwritten"),
        (["posts.csv", "-o", "posts.csv/out.csv"], "posts.csv"),
        (["posts.csv", "--threshold", "offensive"], "offensive=0.8"),
        (["posts.csv", "--threshold", "offensive=nan"], "offensive=0.8"),
        (["posts.csv", "--threshold", "nope=0.5"], "nope"),
        (["posts.csv", "--workers", "0"], "from 1 to"),
        (["posts.csv", "--engine", "ray"], "Add -o FOLDER"),
        (["posts.csv", "--ray-address", "auto"], "--engine ray"),
        (["posts.csv", "--classifier", "nowhere"], "nowhere"),
    ],
)
def test_a_mistake_gets_one_line(posts, monkeypatch, arguments, words):
    monkeypatch.chdir(posts.parent)
    result = tameez("detox", *arguments)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert line.startswith("Error: ")
    assert words in line


def test_one_post_loads_no_table_library_and_is_utf8_in_any_locale():
    command = [sys.executable, "-X", "importtime", "-m", "tameez", "detox", "--text", "आज मौसम अच्छा है"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert json.loads(done.stdout)["text"] == "आज मौसम अच्छा है"
    assert "typer" in imported
    assert not imported & {"pandas", "pyarrow", "openpyxl", "xlsxwriter", "torch"}


@posix_only
def test_a_closed_pipe_ends_the_run_quietly(posts):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "detox", posts], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_results_are_never_appended_to_the_input(posts):
    before = posts.read_bytes()
    with posts.open("ab") as appended:
        done = subprocess.run([*COMMAND, "detox", posts], stdout=appended, stderr=subprocess.PIPE)
    assert b"which is the input" in done.stderr
    assert posts.read_bytes() == before


@posix_only
def test_a_terminal_gets_a_coloured_view_with_no_raw_control_character():
    screen, terminal = os.openpty()
    command = [*COMMAND, "detox", "--text", f"{CIVIL} \x1b]0;title\x07"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""}, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(terminal)
    os.close(screen)
    assert shown.startswith("\x1b[1;32mclean")
    assert f"{CIVIL} \\x1b]0;title\\x07" in shown


@posix_only
def test_hindi_arguments_survive_an_ascii_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    command = [*COMMAND, "classify", "--text", "आज मौसम अच्छा है".encode()]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert json.loads(done.stdout)["text"] == "आज मौसम अच्छा है"


def test_a_post_given_as_a_path_points_to_the_option():
    result = tameez("detox", f"{CIVIL}.")
    assert result.exit_code == 1
    assert "add --text" in result.stderr


@posix_only
def test_no_posts_and_a_closed_standard_input_is_told_plainly():
    done = subprocess.run(
        [*COMMAND, "classify"], preexec_fn=lambda: os.close(0), capture_output=True, text=True
    )
    assert done.stderr.startswith("Error: No posts were given.")
