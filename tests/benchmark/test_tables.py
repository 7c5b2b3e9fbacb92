import json
import re
import shutil
import subprocess

import pytest

from scripts.benchmark_tables import BLOCK, PAGES, ROOT, filled
from tameez.benchmark.latex import escaped, latex_tables
from tameez.benchmark.results import summarised
from tameez.benchmark.runs import Run
from tameez.benchmark.tables import markdown_table, tables_of

STORED = [file for file in sorted(ROOT.glob("benchmarks/*/results.json")) if (file.parent / "runs").is_dir()]
AWKWARD = r"[a] 5% & $x_1^2$ #{~} \ <|> é गाली 🙂"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_in_the_docs_is_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert text == filled(text), "Run python -m scripts.benchmark_tables"
    assert not re.search(r"^\|", BLOCK.sub("", text), re.MULTILINE), "a table that no script fills"


@pytest.mark.parametrize("file", STORED, ids=lambda file: file.parent.name)
def test_stored_results_still_give_their_tables(file):
    def grid_lines(text):
        return [line for line in text.splitlines() if line.startswith("|")]

    stored = file.with_suffix(".md").read_text(encoding="utf-8")
    assert grid_lines(markdown_table(json.loads(file.read_bytes()))) == grid_lines(stored)


def test_a_run_from_before_the_ranker_stands_beside_a_new_one():
    old = Run(**json.loads((ROOT / "benchmarks/normalizers-paradetox/runs/rnn-seed1.json").read_bytes()))
    old.figures.pop("fit", None)
    figures = old.figures | {"fit": 0.25, "judges": old.figures["judges"] | {"fit": "abc"}}
    runs = [old, Run("RNN", 2, None, figures, old.by_post), Run("new", 1, None, figures, old.by_post)]
    rows = summarised(runs, "", lambda scores: scores.mean)
    assert rows[0]["signatures"]["j"].startswith("formula:tameez|sta:alt-profanity-check,")
    (table,) = tables_of(rows)
    assert [row[table.header.index("fit (our ranker)")] for row in table.body] == ["", "0.25"]


def test_latex_escapes_what_it_would_obey():
    assert escaped("a_b 5% 1 ± 2 é 🙂") == r"a\_b 5\% 1 $\pm$ 2 e ?"
    assert escaped(AWKWARD).isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX with booktabs")
def test_the_latex_tables_compile(tmp_path):
    tables = [table for file in STORED for table in tables_of(json.loads(file.read_bytes()))]
    tables += tables_of([{"model": AWKWARD, "posts": 1, "accuracy": 1}] * 2, [AWKWARD])
    (tmp_path / "results.tex").write_text(latex_tables(tables), encoding="ascii")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{results}\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-1000:]
