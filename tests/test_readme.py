"""The README's examples, run as a reader would run them, and its picture and figures."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```(\w*)\n(.*?)^```", README, re.DOTALL | re.MULTILINE)
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
    "optional-dependencies"
]


@pytest.fixture
def encoder(tmp_path, tiny_encoder):
    """In place of the encoders that would be downloaded: a random one that knows the example's words."""
    import transformers

    words = re.findall(r"\w+|\S", (ROOT / "examples/pairs.csv").read_text(encoding="utf-8").lower())
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    folder = tmp_path / "encoder"
    model = transformers.AutoModel.from_pretrained(tiny_encoder("bert", intermediate_size=64))
    model.resize_token_embeddings(len(tokens), mean_resizing=False)
    model.save_pretrained(folder)
    transformers.BertTokenizer(vocab={token: at for at, token in enumerate(tokens)}).save_pretrained(folder)
    return str(folder)


def python(*arguments):
    done = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def shell(line, encoder):
    """What the line prints. `.ci/run` does the installing, and starts the tests."""
    tiny_settings = {"benchmark": ["--similarity-judge", encoder, "--encoder", encoder, "--quick"]}
    printed = ""
    for command in line.split("&&"):
        match shlex.split(command.replace(".venv/bin/", ""), comments=True):
            case ["tameez", job, *rest]:
                printed += python("-m", "tameez", job, *rest, *tiny_settings.get(job, []))
            case ["pip", "install", *_, target]:
                assert target in [".", *(f".[{extra}]" for extra in EXTRAS)]
            case other:
                assert other in (["python3", "-m", "venv", ".venv"], ["python", "-m", "pytest"])
    return printed


def test_the_examples_run_in_order_and_print_what_is_shown(tmp_path, monkeypatch, capsys, encoder):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for language, example in EXAMPLES:
        if language == "python":
            capsys.readouterr()
            exec(example, {})
            assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", example)
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", example, re.MULTILINE):
                printed = shell(line, encoder)
                assert re.fullmatch("(?s:.*)".join(map(re.escape, shown.split("...\n"))), printed), printed
        else:
            assert language == "sh"
            for line in example.splitlines():
                shell(line, encoder)
    for made in ("results.xlsx", "report.html", "my-normalizer/config.json", "comparison/results.png"):
        assert Path(made).stat().st_size
    table = Path("comparison/results.md").read_text(encoding="utf-8")
    assert "| Bi-LSTM + attention" in table and "| my-normalizer" in table


def test_the_picture_shows_what_the_command_prints_today():
    from PIL import Image

    def without_scores(text):
        """Their last digit depends on the processor."""
        return re.sub(r"\d\.\d\d", "", text.strip())

    script = ROOT / "scripts/draw_terminal.py"
    today = python("-X", "utf8", "-c", f"import runpy; print(runpy.run_path({str(script)!r})['screen']())")
    with Image.open(ROOT / "docs/terminal.png") as picture:
        assert without_scores(picture.info["Description"]) == without_scores(today), f"Run {script}"


def test_each_headline_figure_stands_where_its_method_is():
    sources = "".join(
        (ROOT / page).read_text(encoding="utf-8")
        for page in ("tameez/bundled/README.md", "docs/performance.md")
    )
    table = README.split("## How good it is")[1].split("\n## ")[0]
    figures = re.findall(r"\| \**([\d.,]+)\** (?=\|)", table)
    assert figures
    assert set(figures) <= set(re.findall(r"\d+(?:[.,]\d+)?", sources))
