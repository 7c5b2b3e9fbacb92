import json

import pytest

from tameez.errors import TameezError
from tameez.runtime.classifier import Classifier
from tameez.runtime.folder import copy_model
from tameez.runtime.normalizer import Normalizer

SHARED = ["config.json", "tokenizer.json", "weights.safetensors"]
FILES = {
    Classifier: [*SHARED, "classifier.onnx"],
    Normalizer: [*SHARED, "start.onnx", "step.onnx", "words.txt"],
}
pytestmark = pytest.mark.parametrize("kind", FILES)


@pytest.fixture
def folder(kind, tmp_path, tiny_classifier, tiny_normalizer):
    copy_model(tiny_classifier if kind is Classifier else tiny_normalizer, tmp_path)
    return tmp_path


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_bytes()) | changes
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8-sig")


def test_a_copy_has_no_checkpoint_and_survives_an_editor_saving_its_config(kind, folder):
    assert sorted(path.name for path in folder.iterdir()) == sorted(FILES[kind])
    before = kind(folder).folder.config
    edit_config(folder)
    assert kind(folder).folder.config == before


def test_any_file_that_is_changed_or_missing_is_named(kind, folder):
    for name in FILES[kind]:
        content = (folder / name).read_bytes()
        (folder / name).write_bytes(content[: len(content) // 2] + b"\xff")
        with pytest.raises(TameezError, match=f"damaged: {name}"):
            kind(folder)
        (folder / name).unlink()
        with pytest.raises(TameezError, match=name):
            kind(folder)
        (folder / name).write_bytes(content)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "newer tameez"),
        ({"format_version": None}, "not a tameez model"),
        ({"kind": "teapot"}, "holds a teapot"),
        ({"checksums": {}}, "does not list"),
        ({"labels": 3, "architecture": 3}, "config.json cannot be read"),
    ],
)
def test_a_config_that_cannot_be_used_is_refused(kind, folder, changes, message):
    edit_config(folder, **changes)
    with pytest.raises(TameezError, match=message):
        kind(folder)


def test_the_word_bundled_is_answered_with_how_to_get_that_model(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TameezError, match="name none"):
        kind("bundled")
