import json
import runpy
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

from tameez.batch.files import run_dump
from tameez.batch.options import Options

STAND_IN = Path(__file__).with_name("stand_in.py")
StandIn = runpy.run_path(str(STAND_IN))["StandIn"]
TEXTS = ["what a fine day", "the damn bus is late", "pay up or else", "", "आज मौसम अच्छा है"]


@pytest.fixture
def stand_in():
    return StandIn


@pytest.fixture
def mortal(monkeypatch, tmp_path):
    """Makes a `Mortal`, whose module other processes find on the path that they inherit."""
    monkeypatch.syspath_prepend(STAND_IN.parent)
    return partial(import_module("mortal").Mortal, tmp_path / "notes")


@pytest.fixture
def long_dump(write_dump):
    """Distinct posts without ids, a broken line, a notice, and a column that comes late."""
    records = [{"text": f"{TEXTS[n % 5]} {n}", "likes": n} for n in range(1500)]
    records[700] = '{"text": "cut sh'
    records[1400] |= {"likes": 0.5, "late": True}
    return write_dump([*records, {"limit": {"track": 3}}], "long.jsonl")


@pytest.fixture
def stand_in_script():
    return STAND_IN


@pytest.fixture
def write_dump(tmp_path):
    """Writes JSON Lines. A string is written as it is, to make a broken line."""

    def write(records, name="posts.jsonl"):
        lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def dump(write_dump):
    """Forty posts: 16 clean, 8 rewritten, 8 withheld and 8 empty."""
    return write_dump({"id": str(10**18 + n), "text": TEXTS[n % 5], "likes": n} for n in range(40))


@pytest.fixture
def run():
    """`run_dump` with the stand-in and one worker, taking the options as keywords."""

    def call(inputs, output, *, model=None, force=False, resume=False, progress=None, warn=None, **options):
        return run_dump(
            model or StandIn(),
            inputs,
            output,
            Options(**{"workers": 1} | options),
            force=force,
            resume=resume,
            progress=progress,
            warn=warn or (lambda message: None),
        )

    return call


@pytest.fixture
def read_jsonl():
    return lambda path: [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
