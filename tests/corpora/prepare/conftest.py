import csv
import random
import string

import pytest

from tameez.corpora.prepare import folder as folder_module
from tameez.corpora.prepare.steps import Settings, prepare_corpus
from tameez.dumps.reading import Dump


@pytest.fixture
def sentences():
    """Make texts of ten random words, so that no two are alike."""
    letters = random.Random(0)

    def word():
        return "".join(letters.choices(string.ascii_lowercase, k=5))

    return lambda count: [" ".join(word() for _ in range(10)) for _ in range(count)]


@pytest.fixture
def table(tmp_path):
    def write(rows, name="posts.csv", encoding="utf-8", **dialect):
        with (tmp_path / name).open("w", encoding=encoding, errors="replace", newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def warned():
    return []


@pytest.fixture
def prepare(folder, warned, monkeypatch):
    """Prepare `folder` from a file. The plot is slow, and has its own tests."""
    monkeypatch.setattr(folder_module, "draw", lambda statistics, path: None)

    def run(path, force=False, **settings):
        dump = Dump([path], warn=warned.append)
        return prepare_corpus(dump, folder, Settings(**settings), force=force, warn=warned.append)

    return run


@pytest.fixture
def labels_by_text(folder):
    def load():
        corpus = folder_module.load_corpus(folder)
        return {
            text: corpus.classes[label]
            for examples in corpus.splits.values()
            for text, label in zip(examples.texts, examples.labels, strict=True)
        }

    return load
