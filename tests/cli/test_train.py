import json
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tameez.classify import encoders
from tameez.classify import training as classifier_training
from tameez.cli.main import app
from tameez.normalize import training as normalizer_training
from tameez.runtime import classifier, normalizer
from tameez.runtime.folder import copy_model
from tameez.training import folders

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, toy_posts, toy_pairs, tiny_classifier, tiny_normalizer):
    """A working folder with a table of each kind, and the tiny models as the bundled ones."""
    monkeypatch.chdir(tmp_path)
    toy_posts.table[["text", "offensive"]].to_csv("posts.csv", index=False)
    toy_posts.table[["text", "offensive"]][:8].to_csv("few.csv", index=False)
    toy_pairs.table[["text", "civil"]].to_csv("pairs.csv", index=False)
    copy_model(tiny_classifier, tmp_path / "bundled/classifier")
    copy_model(tiny_normalizer, tmp_path / "bundled/normalizer")
    for module in (folders, classifier, normalizer):
        monkeypatch.setattr(module, "BUNDLED", tmp_path / "bundled")


def run(command, *more):
    return CliRunner().invoke(app, [*shlex.split(command), *more])


def config(folder="model"):
    return json.loads(Path(folder, "config.json").read_bytes())


def run_as_told(result):
    """Follow the last line's advice on a rude post."""
    assert result.exit_code == 0, result.stderr
    command = result.stderr.splitlines()[-1].partition(": tameez ")[2]
    return json.loads(run(command.replace("a post", "the stupid bus was late")).stdout)


def test_a_default_run_on_a_small_table_learns_and_runs_in_detox(tiny_bert, logged):
    result = run("train classifier posts.csv -o 'my model' --encoder", tiny_bert)
    assert run_as_told(result)["flags"] == ["offensive"]
    assert "offensive: macro-F1 100.0 on" in result.stderr
    assert len(logged(Path("my model"))["loss/total"]) == 120


def test_options_win_over_the_recipe_and_the_same_command_resumes():
    Path("r.toml").write_text(
        "head = 'gru'\nhead_size = 4\n[schedule]\nepochs = 9\nbatch_size = 128", encoding="utf-8"
    )
    command = "train classifier posts.csv -o model --recipe r.toml --word-vectors corpus --epochs 1 --seed 4"
    assert run(command).exit_code == 0
    made = config()
    schedule = made["made_from"]["recipe"]["schedule"]
    assert (made["head"], made["head_size"], made["encoder"]["model_type"]) == ("gru", 4, "word-vectors")
    assert (schedule["epochs"], schedule["seed"], schedule["batch_size"]) == (1, 4, 128)
    assert "Going on from the checkpoint at step 2 of 2." in run(command).stderr
    assert "another recipe" in run(command, "--head", "cnn").stderr
    assert config() == made


@pytest.mark.parametrize(
    ("data", "kinds"),
    [("pairs.csv", ["pairs"]), ("posts.csv", ["posts"]), ("pairs.csv --posts posts.csv", ["pairs", "posts"])],
)
def test_a_normalizers_data_is_told_by_its_columns(data, kinds):
    result = run(f"train normalizer {data} -o model --epochs 1 --cell rnn --no-attention")
    assert run_as_told(result)["flags"] == ["offensive"]
    assert list(config()["made_from"]["rows"]) == kinds
    assert config()["architecture"].items() >= {"cell": "rnn", "bidirectional": False, "copy": False}.items()


@pytest.mark.filterwarnings("default")
def test_warnings_are_plain_lines():
    with Path("pairs.csv").open("a", encoding="utf-8") as file:
        file.write("stupid bus,\n")
    lines = run("train normalizer pairs.csv -o model --classifier absent").stderr.splitlines()
    assert lines[0] == "Warning: pairs.csv: left out 1 of 257 rows (1 empty)."


@pytest.mark.parametrize("command", ["classifier posts.csv", "normalizer pairs.csv"])
def test_going_on_from_the_bundled_models(command):
    result = run(f"train {command} -o model --start-from bundled --epochs 1")
    assert run_as_told(result)["output"] == "the bus was late"
    assert "The starting model -> the new one, on the test split" in result.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classifier few.csv -o model", "Too few rows"),
        ("classifier absent.csv -o model", "no file or corpus 'absent.csv'"),
        ("classifier hatecheck -o model", "testing only"),
        ("classifier pairs.csv -o model", "looks like labels"),
        ("classifier posts.csv -o .", "no run to resume"),
        ("classifier posts.csv -o bundled/classifier", "bundled models"),
        ("classifier posts.csv -o model --word-vectors absent.txt", "no file absent.txt"),
        ("classifier posts.csv -o model --word-vectors corpus --head pooled", "another head"),
        ("classifier posts.csv -o model --start-from bundled --head cnn", "keeps that model's shape"),
        ("classifier posts.csv -o model --start-from bundled/normalizer", "holds a normalizer"),
        ("normalizer posts.csv -o model --posts posts.csv", "--posts adds to rewrite pairs"),
        ("normalizer pairs.csv -o model --classifier absent", "not a model folder"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(command, message):
    result = run(f"train {command}")
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert not Path("model").exists()


@pytest.mark.parametrize(("command", "package"), [("classifier", "classify"), ("normalizer", "normalize")])
def test_without_the_train_extra_it_gives_the_pip_command(monkeypatch, command, package):
    monkeypatch.delitem(sys.modules, f"tameez.{package}.training")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in run(f"train {command} olid -o model").stderr


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("script", "data", "model"),
    [
        ("train_classifier", "posts.csv", "model"),
        ("train_normalizer", "pairs.csv", "model"),
        ("train_without_pairs", "posts.csv", "model/normalizer"),
    ],
)
def test_the_scripts_run(monkeypatch, capsys, tiny_bert, script, data, model):
    monkeypatch.setattr(
        classifier_training, "pretrained_encoder", lambda _: encoders.pretrained_encoder(tiny_bert)
    )
    for module in (classifier_training, normalizer_training):
        monkeypatch.setattr(module, "_EPOCHS", 1)
        monkeypatch.setattr(module, "_FEWEST_STEPS", 1)
    monkeypatch.setattr(sys, "argv", [script, data, "model"])
    runpy.run_path(str(SCRIPTS / f"{script}.py"), run_name="__main__")
    assert config(model)["made_from"]["dev"]
    assert len(capsys.readouterr().out.splitlines()) == 5
