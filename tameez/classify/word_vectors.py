"""The encoder of the Bi-LSTM baseline: GloVe's vectors, or vectors trained on the corpus."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.utils.extmath import randomized_svd
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import WhitespaceSplit

from tameez.classify.encoders import Encoder, WordVectors
from tameez.errors import TameezError

FROM_CORPUS = "corpus"
_SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
_SIZE = 50  # as GloVe Twitter 50d, which the paper used
_CONTEXT_WORDS = 5
_COMMON_GLOVE_WORDS = 50_000  # kept though the corpus lacks them, since new posts will have them


def word_vector_encoder(source: str, readings: list[str]) -> Encoder:
    sentences = [text.split() for text in readings]
    if source == FROM_CORPUS:
        vectors = trained_vectors(sentences)
    else:
        vectors = read_glove(Path(source), {word for sentence in sentences for word in sentence})
    vocabulary = {token: at for at, token in enumerate([*_SPECIAL_TOKENS, *vectors])}
    # WordPiece with whole words only, so that a normalizer can share it like any other vocabulary.
    tokenizer = Tokenizer(WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = WhitespaceSplit()
    known = torch.tensor(np.array(list(vectors.values())), dtype=torch.float32)
    module = WordVectors(len(vocabulary), known.shape[1])
    module.table.weight.data[len(_SPECIAL_TOKENS) :] = known
    return Encoder(module, tokenizer, vocabulary["[CLS]"], vocabulary["[SEP]"])


def read_glove(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    """GloVe's text format: a word and its numbers on each line, commonest first. A word may hold spaces."""
    vectors: dict[str, np.ndarray] = {}
    size = 0
    if not path.is_file():
        raise TameezError(f'There is no file {path}. Name an unzipped GloVe file, or "{FROM_CORPUS}".')
    # Some of the Twitter file's words are themselves Unicode line ends.
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            line = line.rstrip("\r\n ")
            if not line or (number == 1 and line.replace(" ", "", 1).isdigit()):  # word2vec's count and size
                continue
            size = size or line.count(" ")
            word, *numbers = line.rsplit(" ", size)
            if (number <= _COMMON_GLOVE_WORDS or word in wanted) and word not in _SPECIAL_TOKENS:
                try:
                    vectors.setdefault(word, np.asarray_chkfinite(numbers, np.float32).reshape(size or -1))
                except ValueError:
                    size = 0
            if not size:
                raise TameezError(
                    f"Line {number} of {path} is not a word and its vector. Name an unzipped GloVe file."
                )
    if not vectors:
        raise TameezError(f"{path} holds no vectors. Name an unzipped GloVe file.")
    return vectors


def trained_vectors(sentences: list[list[str]]) -> dict[str, np.ndarray]:
    """Like GloVe, factors of co-occurrence counts: here the SVD of positive pointwise mutual information."""
    counts = Counter(word for sentence in sentences for word in sentence)
    index = {word: at for at, word in enumerate(word for word, count in counts.items() if count > 1)}
    rows = [[index[word] for word in sentence if word in index] for sentence in sentences]
    near = [
        (row[at], other)
        for row in rows
        for at in range(len(row))
        for other in row[at + 1 : at + 1 + _CONTEXT_WORDS]
    ]
    if not near:
        raise TameezError("Too few words recur in this corpus to train vectors on. Give a GloVe file.")
    one_way = sparse.coo_array((np.ones(len(near)), tuple(np.array(near).T)), shape=(len(index), len(index)))
    together = (one_way + one_way.T).tocoo()
    totals = together.sum(axis=1)
    together.data = np.log(together.data * totals.sum() / (totals[together.row] * totals[together.col])).clip(
        min=0
    )
    directions, strengths, _ = randomized_svd(together.tocsr(), min(_SIZE, len(index)), random_state=0)
    vectors = directions * np.sqrt(strengths)
    return dict(zip(index, 0.5 * vectors / (vectors.std() or 1), strict=True))
