import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from tameez.cli.main import app
from tameez.pipeline.result import Result
from tameez.text.edits import Edit, apply_edits


@pytest.fixture
def tameez():
    return lambda *arguments, stdin=None: CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


@pytest.fixture
def result():
    """Make a result that is flagged from 0.5. `edit` is a word and its replacement."""

    def make(text, offensive=0.01, threat=0.0, edit=None, **fields):
        scores = {"offensive": offensive, "threat": threat}
        flags = [label for label, score in scores.items() if score >= 0.5]
        made = Result(
            id="0", text=text, script="latin", status="clean", output=text, scores=scores, flags=flags
        )
        if edit:
            start = text.index(edit[0])
            edits = [Edit(start, start + len(edit[0]), edit[1])]
            made = replace(made, status="rewritten", output=apply_edits(text, edits), edits=edits)
        elif flags:
            reason = "threat" if "threat" in flags else "no_safe_rewrite"
            made = replace(made, status="withheld", output=None, reason=reason)
        return replace(made, **fields)

    return make


@pytest.fixture
def saved(tmp_path):
    """Write results as JSON Lines, and give the path."""

    def save(results, name="results.jsonl", **more):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            "".join(f"{json.dumps(each.to_dict() | more)}\n" for each in results), encoding="utf-8"
        )
        return path

    return save
