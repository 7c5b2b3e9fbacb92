import pandas as pd
import pytest

from tameez.corpora.datasets import Dataset
from tameez.errors import TameezError
from tameez.runtime.folder import WEIGHTS
from tameez.training.seen import SEEN, count_seen, seen_record, write_seen

TEXTS = ["the bus is late", "our tea is good", "this film is long"]


@pytest.fixture
def trained(tmp_path):
    def record(name, splits, start=None):
        folder = tmp_path / name
        folder.mkdir()
        data = Dataset(pd.DataFrame({"text": TEXTS, "split": splits}))
        (folder / WEIGHTS).write_bytes(name.encode())
        write_seen(folder, seen_record([data], start))
        return folder

    return record


def test_train_and_dev_posts_are_known_again_in_another_spelling(trained):
    folder = trained("model", ["train", "dev", "test"])
    assert [count_seen(folder, [text]) for text in TEXTS] == [1, 1, 0]
    assert count_seen(folder, ["RT @friend: The BUS is late!"]) == 1


def test_a_model_has_seen_what_its_first_model_saw(trained, tmp_path):
    first = trained("first", ["train", "test", "test"])
    second = trained("second", ["test", "train", "test"], first)
    assert [count_seen(second, [text]) for text in TEXTS] == [1, 1, 0]
    from_unrecorded = trained("third", ["train", "test", "test"], tmp_path)
    assert [count_seen(from_unrecorded, [text]) for text in TEXTS] == [1, None, None]


def test_the_record_of_a_model_that_was_replaced_counts_for_nothing(trained):
    folder = trained("model", ["train", "dev", "test"])
    (folder / WEIGHTS).write_bytes(b"another model")
    assert [count_seen(folder, [text]) for text in TEXTS] == [None, None, None]


def test_the_first_format_is_still_read(tmp_path):
    stored = """{"format_version": 1, "hashes": ["eee09a87b079a645"], "is_complete": true,
        "weights": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}"""
    (tmp_path / WEIGHTS).touch()
    (tmp_path / SEEN).write_text(stored, encoding="utf-8")
    assert count_seen(tmp_path, TEXTS) == 1


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b'{"hashes": ["\xff"]}', b'{"format_version": 2, "hashes": [], "is_complete": true}'],
)
def test_a_damaged_or_newer_record_is_refused(tmp_path, content):
    (tmp_path / SEEN).write_bytes(content)
    with pytest.raises(TameezError, match="newer tameez"):
        count_seen(tmp_path, TEXTS)
