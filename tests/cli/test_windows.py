import json

import pytest
from typer.main import get_command

from tameez.cli.main import app
from tameez.cli.windows import expand_paths


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for name in ("a", "b", "[a]"):
        (tmp_path / f"{name}.txt").write_text(f"good morning to group {name}\n", encoding="utf-8")

    def texts(*arguments):
        command = get_command(app)
        expand_paths(command)
        command.main(["classify", *arguments, "-o", "~/out.jsonl"], standalone_mode=False)
        lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line)["text"] for line in lines]

    return texts


def test_posts_stay_as_typed(run):
    posts = ["costs a$$ 100%% $HOME", "*.txt", "~"]
    assert run(*(word for post in posts for word in ("--text", post))) == posts


@pytest.mark.parametrize(
    ("path", "groups"), [("?.txt", ["a", "b"]), ("~/b.txt", ["b"]), ("[a].txt", ["[a]"])]
)
def test_paths_are_expanded(run, path, groups):
    assert [text.split()[-1] for text in run(path)] == groups
