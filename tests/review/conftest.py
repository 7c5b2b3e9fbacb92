import csv
import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from tameez.cli.main import app
from tameez.pipeline.result import Result
from tameez.text.edits import Edit, apply_edits


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tameez():
    return lambda *arguments, stdin=None: CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


@pytest.fixture
def result():
    """Make a result that is flagged from 0.5. `edit` is a word and its replacement."""

    def make(text, offensive=0.01, threat=0.0, edit=None, **fields):
        scores = {"offensive": offensive, "threat": threat}
        flags = [label for label, score in scores.items() if score >= 0.5]
        found = Result(
            id="0", text=text, script="latin", status="clean", output=text, scores=scores, flags=flags
        )
        if edit:
            start = text.index(edit[0])
            edits = [Edit(start, start + len(edit[0]), edit[1])]
            found = replace(found, status="rewritten", output=apply_edits(text, edits), edits=edits)
        elif flags:
            reason = "threat" if "threat" in flags else "no_safe_rewrite"
            found = replace(found, status="withheld", output=None, reason=reason)
        return replace(found, **fields)

    return make


@pytest.fixture
def saved(tmp_path):
    """Write results as JSON Lines, and give the path. A result may come in a pair with its `meta`."""

    def save(results, name="results.jsonl", **more):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        pairs = (each if isinstance(each, tuple) else (each, {}) for each in results)
        records = (each.to_dict() | {"meta": meta} | more for each, meta in pairs)
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        return path

    return save


@pytest.fixture
def fill():
    """Type in a table. `typed` has the cells by column, for each value of the column `by`."""

    def type_in(name, typed, by="text"):
        path = Path(name)
        if path.suffix == ".xlsx":
            workbook = openpyxl.load_workbook(path)
            header, *rows = workbook.active.iter_rows()
            for row in rows:
                cells = {column.value: cell for column, cell in zip(header, row, strict=True)}
                for column, value in typed.get(str(cells[by].value).lstrip("'"), {}).items():
                    cells[column].value = value
            workbook.save(path)
            return path
        dialect = "excel-tab" if path.suffix == ".tsv" else "excel"
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [row | typed.get(row[by].lstrip("'"), {}) for row in csv.DictReader(file, dialect=dialect)]
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), dialect=dialect)
            writer.writeheader()
            writer.writerows(rows)
        return path

    return type_in
