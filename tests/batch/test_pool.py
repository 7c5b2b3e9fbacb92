"""Real worker processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from tameez import Detoxifier
from tameez.batch import pool
from tameez.errors import TameezError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# It has no `__main__` guard.
SCRIPT = """
import sys
from mortal import Mortal
from tameez import Options, run_dump

print("the script's top", flush=True)
run_dump(Mortal(sys.argv[1]), sys.argv[2], sys.argv[3], Options(workers=2), warn=lambda message: None)
"""


class WithOwnArguments(Detoxifier):
    def __init__(self, name):
        super().__init__()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def expected(run, long_dump, tmp_path):
    run(long_dump, tmp_path / "alone" / "out.jsonl")
    return (tmp_path / "alone" / "out.jsonl").read_bytes()


@pytest.fixture
def script(stand_in_script, mortal, output, tmp_path):
    """Runs SCRIPT on a pipe that stays open, until every post has its row."""

    @contextmanager
    def start():
        model, rows = mortal(), tmp_path / "out.jsonl.partial" / "rows"
        (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
        with subprocess.Popen(
            [sys.executable, tmp_path / "script.py", model.notes, "-", output],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": str(stand_in_script.parent)},
            start_new_session=True,
        ) as process:
            try:
                process.stdin.write(b"it is a fine day for a long walk in the park by the river\n" * 1500)
                process.stdin.flush()
                wait_for(lambda: rows.exists() and rows.read_bytes().count(b"\n") == 1500)
                [worker] = model.pids("scored")
                assert is_running(worker)
                yield process, worker
            finally:
                process.kill()

    return start


def test_results_and_summary_are_the_same_with_workers(run, mortal, long_dump, output, expected, tmp_path):
    model = mortal()
    summary = run(long_dump, output, model=model, workers=3)
    alone = json.loads((tmp_path / "alone" / "out.jsonl.summary.json").read_bytes())
    assert output.read_bytes() == expected
    assert (summary.counts, summary.settings) == (alone["counts"], alone["settings"])
    assert model.pids("scored")
    assert not any(map(is_running, model.pids("loaded")))


def test_a_small_input_starts_no_worker_though_a_model_is_slow_to_load(
    run, stand_in, dump, output, monkeypatch
):
    class LoadsLate(stand_in):
        def detox_many(self, texts):
            time.sleep(0 if self.scored else 0.5)
            return super().detox_many(texts)

    monkeypatch.setattr(pool, "PickledModel", lambda *_: pytest.fail("A worker was started."))
    assert run(dump, output, model=LoadsLate(), workers=8).counts["read"] == 40


def test_the_models_get_whole_batches(run, stand_in, long_dump, output):
    sizes = []

    class Counts(stand_in):
        def detox_many(self, texts):
            sizes.append(len(texts))
            return super().detox_many(texts)

    run(long_dump, output, model=Counts())
    assert (sum(sizes), max(sizes)) == (1500, 128)


def test_a_dead_workers_posts_are_done_again(run, mortal, long_dump, output, expected):
    model, warnings = mortal(deaths=1), []
    summary = run(long_dump, output, model=model, workers=2, warn=warnings.append)
    assert len(model.pids("died")) == 1
    assert output.read_bytes() == expected
    assert any("A worker died" in warning for warning in warnings)
    assert not summary.warnings


def test_posts_that_kill_every_worker_are_an_error(run, mortal, long_dump, output):
    with pytest.raises(TameezError, match=r"Two workers in a row died on the posts from long.jsonl:\d+"):
        run(long_dump, output, model=mortal(deaths=99), workers=2)
    assert not output.exists()


def test_a_batch_that_raises_in_a_worker_is_done_by_the_parent(run, mortal, long_dump, output, expected):
    model = mortal(raises=True)
    run(long_dump, output, model=model, workers=2)
    assert model.pids("scored")
    assert output.read_bytes() == expected


@pytest.mark.parametrize("words", ["cannot be sent", "other models"])
def test_a_run_does_without_workers_that_cannot_start(run, mortal, long_dump, output, expected, words):
    model, warnings = mortal(), []
    if words == "cannot be sent":
        model.lock = threading.Lock()
    else:
        (model.notes / "changed").touch()

    def warn(message):
        warnings.append(message)
        if words in message:
            (model.notes / "scored-0").touch()  # It need wait no longer.

    run(long_dump, output, model=model, workers=3, warn=warn)
    assert sum(words in warning for warning in warnings) == 1
    assert model.pids("scored") == [0]
    assert output.read_bytes() == expected


def test_a_subclass_that_cannot_be_made_again_is_told_plainly():
    packed = pool.PickledModel(WithOwnArguments("mine"), rewrites=True)
    with pytest.raises(TameezError, match="take the arguments of Detoxifier"):
        packed.predict([])


def test_a_stopped_run_resumes_with_other_workers(run, mortal, long_dump, output, expected):
    def progress(stage, done, share):
        if done == 1400:
            raise KeyboardInterrupt

    model = mortal()
    with pytest.raises(KeyboardInterrupt):
        run(long_dump, output, model=model, workers=2, progress=progress)
    [worker] = model.pids("scored")
    assert not is_running(worker)
    run(long_dump, output, model=model, workers=1, resume=True)
    assert output.read_bytes() == expected


def test_a_script_needs_no_guard_and_an_open_pipe_holds_no_result_back(script, output, read_jsonl):
    with script() as (process, _):
        assert process.communicate()[0].splitlines() == [b"the script's top"]
    assert [record["id"] for record in read_jsonl(output)] == [str(n) for n in range(1500)]


def test_workers_end_with_a_killed_parent(script):
    with script() as (process, worker):
        process.kill()
        wait_for(lambda: not is_running(worker))


@posix_only
def test_ctrl_c_on_a_silent_pipe_ends_every_process(script):
    with script() as (process, worker):
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == -signal.SIGINT
        errors = process.stderr.read()
    assert errors.count(b"KeyboardInterrupt") == 1
    assert b"add --resume" in errors
    assert not is_running(worker)
