import sys

import pytest
import typer
from typer.testing import CliRunner

from tameez.cli.prepare import prepare
from tameez.corpora.prepare.folder import load_corpus
from tameez.errors import TameezError


def run(*arguments):
    app = typer.Typer()
    app.command()(prepare)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def posts(table, sentences):
    return table([["text", "label"], *zip(sentences(30), ["$ok_$", "गाली", "[red]\x1b"] * 10, strict=True)])


def test_a_labelled_table_gives_a_corpus_statistics_and_a_plot(posts, folder):
    result = run(posts, "-o", folder)
    assert result.exit_code == 0
    assert "[red]\\x1b" in result.stdout
    assert ["train", "8", "8", "8", "24"] in [line.split() for line in result.stdout.splitlines()]
    assert (folder / "statistics.png").read_bytes().startswith(b"\x89PNG")


def test_without_matplotlib_only_the_plot_is_missing(posts, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    result = run(posts, "-o", folder)
    assert result.exit_code == 0
    assert "plot was not drawn. This needs the 'train' extra" in result.stderr
    assert len(load_corpus(folder).splits["train"].texts) == 24


def test_from_a_dump_through_a_sheet_to_a_merged_corpus(table, sentences, tmp_path, folder):
    dump, sheet = table([["text"], *zip(sentences(30))]), tmp_path / "sheet.tsv"
    assert run(dump, "--sheet", sheet, "--preset", "paper").exit_code == 0
    lines = sheet.read_text(encoding="utf-8").splitlines()
    scored = [line.replace("\t\t", f"\t{number % 3}\t") for number, line in enumerate(lines)]
    sheet.write_text("\n".join(scored), encoding="utf-8")
    assert run(dump, "--scores", sheet, "--merge", "-o", folder).exit_code == 0
    assert sorted(load_corpus(folder).splits["test"].labels) == [0, 1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give -o FOLDER"),
        (["--sheet", "a.csv", "--merge"], "only writes a sheet"),
        (["--sheet", "a.doc"], ".xlsx"),
    ],
)
def test_a_mistaken_command_says_what_to_do(posts, options, message):
    with pytest.raises(TameezError, match=message):
        run(posts, *options)
