import io
import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

from tameez.batch import spool
from tameez.errors import TameezError

FORMATS = ["jsonl", "csv", "tsv", "xlsx", "parquet"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and file-size limits")


def contents(path):
    """A workbook's bytes hold the time of writing."""
    return pd.read_excel(path, dtype=str).to_json() if path.suffix == ".xlsx" else path.read_bytes()


def stop_at(post, stage="Detoxifying"):
    def progress(now, done, share):
        if (now, done) == (stage, post):
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def waiting_process(stand_in_script, dump):
    @contextmanager
    def start(output, stage):
        command = [sys.executable, stand_in_script, dump, output, "wait", stage, "25"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline().strip() == b"waiting"
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture
def check_resume(run, dump, tmp_path, stand_in):
    def check(output, left):
        assert not output.exists()
        model = stand_in()
        resumed = run(dump, output, resume=True, model=model)
        unbroken = run(dump, tmp_path / "unbroken" / output.name)
        assert model.scored == left
        assert contents(output) == contents(tmp_path / "unbroken" / output.name)
        assert (resumed.counts, resumed.reasons) == (unbroken.counts, unbroken.reasons)
        assert not output.with_name(f"{output.name}.partial").exists()

    return check


@pytest.fixture
def stopped(run, dump, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(dump, tmp_path / "out.csv", progress=stop_at(25))
    return tmp_path / "out.csv"


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize(("stage", "left"), [("Detoxifying", 16), ("Writing", 0)])
def test_a_killed_process_resumes(waiting_process, check_resume, tmp_path, extension, stage, left):
    with waiting_process(tmp_path / f"out.{extension}", stage) as process:
        process.kill()
    check_resume(tmp_path / f"out.{extension}", left)


@posix_only
def test_ctrl_c_says_how_to_resume(waiting_process, check_resume, tmp_path):
    with waiting_process(tmp_path / "out.csv", "Detoxifying") as process:
        process.send_signal(signal.SIGINT)
        assert b"add --resume" in process.communicate()[1]
    check_resume(tmp_path / "out.csv", 16)


@posix_only
@pytest.mark.parametrize(
    ("extension", "stage", "left"), [("csv", "Detoxifying", 16), *((name, "Writing", 0) for name in FORMATS)]
)
def test_a_full_disk_resumes(stand_in_script, dump, check_resume, tmp_path, extension, stage, left):
    output = tmp_path / f"out.{extension}"
    command = [sys.executable, stand_in_script, dump, output, "full disk", stage, "25"]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert "Exception ignored" not in errors
    assert errors.splitlines()[-2].startswith("OSError")
    assert "add --resume" in errors.splitlines()[-1]
    check_resume(output, left)


def test_a_second_run_on_the_same_output_is_refused(waiting_process, run, dump, check_resume, tmp_path):
    with waiting_process(tmp_path / "out.csv", "Detoxifying"):
        for flags in ({}, {"force": True}, {"resume": True}):
            with pytest.raises(TameezError, match="Another run is writing"):
                run(dump, tmp_path / "out.csv", **flags)
    check_resume(tmp_path / "out.csv", 16)


@pytest.mark.parametrize(("cut", "added"), [(1, b""), (30, b""), (30, b"\0" * 500 + b"\n")])
def test_a_torn_last_row_is_done_again(stopped, check_resume, tmp_path, cut, added):
    rows = tmp_path / "out.csv.partial" / "rows"
    rows.write_bytes(rows.read_bytes()[:-cut] + added)
    check_resume(stopped, 17)


def test_a_stop_between_the_output_and_its_summary_resumes(run, dump, tmp_path, monkeypatch):
    def move_only_the_output(draft, path):
        if path.name.endswith(".summary.json"):
            raise KeyboardInterrupt
        draft.replace(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(spool, "move_whole", move_only_the_output)
        run(dump, tmp_path / "out.csv")
    run(dump, tmp_path / "out.csv", resume=True)
    assert json.loads((tmp_path / "out.csv.summary.json").read_bytes())["counts"]["read"] == 40


def test_a_stopped_forced_run_leaves_the_old_output_until_resumed(run, dump, tmp_path):
    output = tmp_path / "out.csv"
    output.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        run(dump, output, force=True, progress=stop_at(25, "Writing"))
    assert output.read_bytes() == b"old"
    run(dump, output, resume=True)
    assert len(pd.read_csv(output)) == 40


def test_a_published_sample_resumes(run, dump, tmp_path):
    options = {"sample": 20, "seed": 3, "publish": True, "keep": ["likes"]}
    with pytest.raises(KeyboardInterrupt):
        run(dump, tmp_path / "a" / "out.csv", progress=stop_at(9), **options)
    resumed = run(dump, tmp_path / "a" / "out.csv", resume=True, **options)
    assert resumed == run(dump, tmp_path / "b" / "out.csv", **options)


def test_unfinished_work_needs_a_choice(stopped, run, dump, stand_in):
    with pytest.raises(TameezError, match="Add --resume to go on, or --force"):
        run(dump, stopped)
    model = stand_in()
    run(dump, stopped, force=True, model=model)
    assert model.scored == 40


def test_a_change_is_refused_and_costs_no_work(stopped, run, dump, stand_in, check_resume):
    changes = {
        "the models": {"model": stand_in("two")},
        "the command": {"task": "classify"},
        "--sample": {"sample": 30},
        "--publish": {"publish": True},
        "--id-column": {"id_column": "likes"},
    }
    for words, change in changes.items():
        with pytest.raises(TameezError, match=f"Cannot resume: {words}"):
            run(dump, stopped, resume=True, **change)
    before = dump.read_bytes()
    dump.write_bytes(before.replace(b'"likes": 39', b'"likes": 93'))
    with pytest.raises(TameezError, match="Cannot resume: the input"):
        run(dump, stopped, resume=True)
    dump.write_bytes(before)
    check_resume(stopped, 16)


def test_standard_input_is_checked_post_by_post(run, dump, tmp_path, monkeypatch):
    def from_stdin(data, **flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        return run("-", tmp_path / "out.csv", **flags)

    with pytest.raises(KeyboardInterrupt):
        from_stdin(dump.read_bytes(), progress=stop_at(25))
    with pytest.raises(TameezError, match=r"the input differs from the earlier run's at .*:2\."):
        from_stdin(dump.read_bytes().replace(b"bus", b"cab"), resume=True)
    assert from_stdin(dump.read_bytes(), resume=True).counts["read"] == 40


def test_a_long_strict_run_goes_on_without_strict(run, write_dump, tmp_path, stand_in, monkeypatch):
    monkeypatch.setattr(spool, "_ROWS_WORTH_KEEPING", 10)
    dump = write_dump([*[{"text": "a fine day"}] * 20, '{"text": "cut', {"text": "the last post"}])
    with pytest.raises(TameezError, match="cannot be read"):
        run(dump, tmp_path / "out.csv", strict=True)
    model = stand_in()
    assert run(dump, tmp_path / "out.csv", resume=True, model=model).counts["read"] == 22
    assert model.scored == 2


def test_resume_starts_a_new_run_and_accepts_a_finished_one(run, dump, tmp_path, stand_in):
    first = run(dump, tmp_path / "out.csv", resume=True)
    model = stand_in()
    assert run(dump, tmp_path / "out.csv", resume=True, model=model) == first
    assert model.scored == 0
    (tmp_path / "out.csv").write_bytes(b"edited by hand")
    with pytest.raises(TameezError, match="already exists"):
        run(dump, tmp_path / "out.csv", resume=True)


@pytest.mark.parametrize(("header", "message"), [('{"format_version": 2}', "newer tameez"), ("{", "damaged")])
def test_a_newer_or_damaged_spool_is_refused(stopped, run, dump, tmp_path, header, message):
    (tmp_path / "out.csv.partial" / "run.json").write_text(header, encoding="utf-8")
    with pytest.raises(TameezError, match=message):
        run(dump, stopped, resume=True)


def test_rows_that_another_reader_made_from_the_same_file_are_redone(stopped, check_resume, tmp_path):
    rows = tmp_path / "out.csv.partial" / "rows"
    rows.write_bytes(rows.read_bytes().replace(b'"likes":20', b'"likes":"20"'))
    check_resume(stopped, 20)


def test_a_resumed_run_keeps_parquet_types(run, tmp_path):
    posts, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pd.DataFrame({"text": ["a fine day"] * 3, "place": [{"x": 1, "y": [2.5]}] * 3}).to_parquet(posts)
    with pytest.raises(KeyboardInterrupt):
        run(posts, output, progress=stop_at(2, "Writing"))
    run(posts, output, resume=True)
    run(posts, tmp_path / "unbroken.parquet")
    assert contents(output) == contents(tmp_path / "unbroken.parquet")
