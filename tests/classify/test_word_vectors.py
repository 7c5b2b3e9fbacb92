import numpy as np
import pytest

from tameez.classify import word_vectors
from tameez.classify.word_vectors import read_glove, trained_vectors, word_vector_encoder
from tameez.errors import TameezError

# The published files have words that are Unicode line ends, and words with spaces.
GLOVE = "<user> 0.5 -1 2e-2\n\x85 1 1 1\nbus 0.25 0.5 -0.75\n. . . 2 2 2\nचाय 3 3 3\n"


@pytest.mark.parametrize("text", [GLOVE, GLOVE.replace("\n", " \r\n"), "\ufeff" + GLOVE, "5 3\n" + GLOVE])
def test_gloves_text_format(tmp_path, text):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    vectors = read_glove(tmp_path / "glove.txt", set())
    assert list(vectors) == ["<user>", "\x85", "bus", ". . .", "चाय"]
    assert vectors["bus"].tolist() == [0.25, 0.5, -0.75]


def test_common_words_and_the_corpuss_own_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "_COMMON_GLOVE_WORDS", 1)
    (tmp_path / "glove.txt").write_bytes(GLOVE.encode())
    encoder = word_vector_encoder(str(tmp_path / "glove.txt"), ["the bus"])
    encoded = encoder.tokenizer.encode("<user> bus चाय")
    assert encoded.tokens == ["<user>", "bus", "[UNK]"]
    assert encoder.module.table.weight[encoded.ids[1]].tolist() == [0.25, 0.5, -0.75]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no vectors"),
        (b"a 1 2\nb 1\n", "Line 2"),
        (b"a 1 2\nb 1 nan\n", "Line 2"),
        (b"PK\x03\x04\xff\x00", "Line 1"),
        (None, "no file"),
    ],
)
def test_what_is_no_glove_file_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(TameezError, match=message):
        read_glove(tmp_path / "glove.txt", set())


def test_vectors_from_the_corpus_are_near_where_contexts_are_alike():
    sentences = [["drink", "hot", drink] for drink in ("tea", "coffee")] + [["catch", "late", "bus"]]
    vectors = trained_vectors(sentences * 3)
    assert (
        np.linalg.norm(vectors["tea"] - vectors["coffee"])
        < np.linalg.norm(vectors["tea"] - vectors["bus"]) / 2
    )
