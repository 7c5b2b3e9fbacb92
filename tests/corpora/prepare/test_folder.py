import json

import pytest

from tameez.corpora.prepare import folder as folder_module
from tameez.corpora.prepare.folder import load_corpus
from tameez.errors import TameezError


@pytest.fixture
def posts(table, sentences):
    return table([["text", "label"], *zip(sentences(20), "01" * 10, strict=True)])


def test_a_corpus_is_replaced_only_by_force_and_other_files_stay(posts, prepare, folder):
    prepare(posts)
    (folder / "notes.txt").write_text("mine", encoding="utf-8")
    first = load_corpus(folder)
    with pytest.raises(TameezError, match="--force"):
        prepare(posts, seed=1)
    with pytest.raises(TameezError, match="overwrite the input"):
        prepare(folder / "train.jsonl", force=True)
    prepare(posts, seed=1, force=True)
    assert load_corpus(folder) != first
    assert json.loads((folder / "corpus.json").read_bytes())["settings"]["seed"] == 1
    assert (folder / "notes.txt").exists()


def test_an_interrupted_run_leaves_the_old_corpus_whole(posts, prepare, folder, monkeypatch):
    def interrupt(statistics, path):
        raise KeyboardInterrupt

    prepare(posts)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(folder_module, "draw", interrupt)
    with pytest.raises(KeyboardInterrupt):
        prepare(posts, seed=1, force=True)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("corpus.json", None, "not a prepared corpus"),
        ("corpus.json", "{", "damaged"),
        ("corpus.json", '{"format_version": 2}', "newer tameez"),
        ("dev.jsonl", None, "dev.jsonl is missing"),
        ("dev.jsonl", '{"text": "a", "label": "0"}\n{"text": "b", "label": "7"}', "Line 2 of"),
        ("dev.jsonl", '{"text": null, "label": "0"}', "Line 1 of"),
    ],
)
def test_a_damaged_folder_is_explained(posts, prepare, folder, name, content, message):
    prepare(posts)
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content, encoding="utf-8")
    with pytest.raises(TameezError, match=message):
        load_corpus(folder)
