"""A trained normalizer, run without torch."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from tameez.runtime.beam import State, beam_search
from tameez.runtime.config import NormalizerConfig
from tameez.runtime.folder import BUNDLED, CONFIG, ModelFolder
from tameez.text import lexicon

RUDE, CIVIL = 0, 1
WORDS = "words.txt"
_STATE = ("hidden", "weights", "pointer")
_MOST_TOKENS_ADDED = 8
_LEAST_PROBABILITY = 1e-6
_MOST_TOKENS_READ = 256  # only a run of junk makes a sentence this long, and decoding it would take minutes


class Output(NamedTuple):
    pieces: list[str]
    log_probability: float


class Normalizer:
    """The bundled one is read on first use, so a run that only classifies does not pay for it."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.folder = ModelFolder(BUNDLED / "normalizer" if path is None else path, NormalizerConfig)
        self._lock = threading.Lock()
        # A user's folder should fail now, not at the first rude post.
        self._decoder = None if path is None else _Decoder(self.folder)

    def _loaded(self) -> "_Decoder":
        with self._lock:
            self._decoder = self._decoder or _Decoder(self.folder)
        return self._decoder

    @property
    def words(self) -> frozenset[str]:
        """The words that it was taught to write."""
        return self._loaded().words

    def candidates(
        self, pieces: list[str], width: int, *, avoid_rude_words: bool = True, least: float = -np.inf
    ) -> list[Output]:
        """Civil wordings of a sentence, likeliest first, down to the log-probability `least`."""
        return self._loaded().candidates(pieces, width, avoid_rude_words, least)

    def log_likelihoods(self, pieces: list[str], outputs: list[list[str]]) -> list[list[float]]:
        """Of each token of each output, and then its end, as a civil wording of `pieces`."""
        return self._loaded().log_likelihoods(pieces, outputs)

    def breaks(self, pieces: list[str]) -> list[float]:
        """For each piece, and then the end: the probability of a break, such as a missing word, before it.

        All are 0 from a normalizer that has no fluency head.
        """
        return self._loaded().breaks(pieces)


class _Decoder:
    def __init__(self, folder: ModelFolder[NormalizerConfig]) -> None:
        with folder.checking(f"{WORDS} cannot be read"):
            self.words = frozenset(folder.read(WORDS).decode().split())
        self._config = folder.config
        self._tokenizer = folder.tokenizer()
        graphs = ("start", "step", "breaks") if folder.config.judges_fluency else ("start", "step")
        self._start, self._step, *self._breaks = folder.sessions(*graphs)
        self._step_inputs = [each.name for each in self._step.get_inputs()]
        rude = map(self._tokenizer.token_to_id, filter(lexicon.is_rude, lexicon.terms()))
        # A config edited by hand should fail now, not at the first rude post.
        with folder.checking(f"{CONFIG} does not fit the weights"):
            if self._config.vocabulary_size < self._tokenizer.get_vocab_size():
                raise ValueError("its vocabulary is smaller than the tokenizer's")
            self._is_rude = np.zeros(self._config.vocabulary_size, dtype=bool)
            self._is_rude[[token for token in rude if token is not None]] = True
            self.candidates(["a"], 1, True, -np.inf)

    def candidates(self, pieces: list[str], width: int, avoid_rude_words: bool, least: float) -> list[Output]:
        tokens = piece_tokens(self._tokenizer, pieces)
        if sum(map(len, tokens)) > _MOST_TOKENS_READ:
            return []
        feed = self._encoded(tokens)
        slot_ids, length = feed["slot_ids"][0], feed["ids"].size
        # A rude token may also open a harmless word of the source, such as a name.
        needed = [piece[0] for piece in tokens if len(piece) > 1]
        barred = np.flatnonzero(self._is_rude[slot_ids] & ~np.isin(slot_ids, needed) & avoid_rude_words)

        def step(last: np.ndarray | None, state: State) -> tuple[np.ndarray, State]:
            token = np.array([self._config.start_id], dtype=np.int64) if last is None else slot_ids[last]
            probabilities, *state = self._advance(feed, token, state)
            probabilities[:, barred] = 0
            return np.log(probabilities + 1e-30), state

        end = int(np.argmax(slot_ids == self._config.end_id))
        found = beam_search(
            step, [feed[name] for name in _STATE], end, width, length + _MOST_TOKENS_ADDED, least
        )
        return [
            Output(self._pieces(slot_ids[list(choices)].tolist(), pieces, tokens), log_probability)
            for choices, log_probability in found
        ]

    def log_likelihoods(self, pieces: list[str], outputs: list[list[str]]) -> list[list[float]]:
        """By teacher forcing, all outputs in one batch."""
        feed = self._encoded(piece_tokens(self._tokenizer, pieces))
        rows = [self._ids(piece_tokens(self._tokenizer, output)) for output in outputs]
        targets = np.full((len(rows), max(map(len, rows))), self._config.end_id, dtype=np.int64)
        for target, row in zip(targets, rows, strict=True):
            target[: len(row)] = row
        # A token's probability is in the first slot that holds it. One that has no slot cannot be written.
        slot_ids = feed["slot_ids"][0]
        slots = {token: int(np.argmax(slot_ids == token)) for token in set(targets.flat)}
        state = [feed[name].repeat(len(rows), 0) for name in _STATE]
        token, columns = np.full(len(rows), self._config.start_id, dtype=np.int64), []
        for column in targets.T.copy():
            probabilities, *state = self._advance(feed, token, state)
            chosen = [slots[each] for each in column]
            columns.append(probabilities[range(len(rows)), chosen] * (slot_ids[chosen] == column))
            token = column
        found = np.log(np.clip(np.transpose(columns), _LEAST_PROBABILITY, 1))
        return [each[: len(row)].tolist() for each, row in zip(found, rows, strict=True)]

    def breaks(self, pieces: list[str]) -> list[float]:
        if not self._breaks:
            return [0.0] * (len(pieces) + 1)
        tokens = [*piece_tokens(self._tokenizer, pieces), [self._config.end_id]]
        ids = np.array([[token for piece in tokens for token in piece]], dtype=np.int64)
        logits = self._breaks[0].run(None, {"ids": ids, "mask": np.ones_like(ids)})[0][0]
        starts = np.cumsum([0, *map(len, tokens[:-1])])
        return (0.5 + 0.5 * np.tanh(logits[starts] / 2)).tolist()

    def _ids(self, tokens: list[list[int]]) -> list[int]:
        return [*(token for piece in tokens for token in piece), self._config.end_id]

    def _encoded(self, tokens: list[list[int]]) -> dict[str, np.ndarray]:
        """What the decoder's first step needs, by name."""
        ids = np.array([self._ids(tokens)], dtype=np.int64)
        outputs = self._start.run(None, {"ids": ids, "style": np.array([RUDE], dtype=np.int64)})
        feed = {each.name: output for each, output in zip(self._start.get_outputs(), outputs, strict=True)}
        return feed | {"ids": ids, "style": np.array([CIVIL], dtype=np.int64)}

    def _advance(self, feed: dict[str, np.ndarray], token: np.ndarray, state: State) -> list[np.ndarray]:
        """The probabilities of each row's next slot, then the new state."""
        feed = feed | {"token": token} | dict(zip(_STATE, state, strict=True))
        return self._step.run(None, {name: feed[name] for name in self._step_inputs})

    def _pieces(self, ids: list[int], source: list[str], source_tokens: list[list[int]]) -> list[str]:
        """Tokens joined into pieces. What the vocabulary cannot spell is taken from the source, in order."""
        spellings: dict[tuple[int, ...], list[str]] = {}
        for piece, tokens in zip(source, source_tokens, strict=True):
            spellings.setdefault(tuple(tokens), []).append(piece)
        pieces = []
        for written, spelled in joined_tokens(self._tokenizer, ids):
            unused = spellings.get(written)
            pieces.append(unused.pop(0) if unused else spelled)
        return pieces


def piece_tokens(tokenizer: Tokenizer, pieces: list[str]) -> list[list[int]]:
    """The token ids of each piece."""
    encoded = tokenizer.encode(pieces, is_pretokenized=True, add_special_tokens=False)
    tokens: list[list[int]] = [[] for _ in pieces]
    for token, piece in zip(encoded.ids, encoded.word_ids, strict=True):
        tokens[piece or 0].append(token)
    return tokens


def joined_tokens(tokenizer: Tokenizer, ids: Iterable[int]) -> list[tuple[tuple[int, ...], str]]:
    """WordPiece ids grouped by the piece that they spell."""
    joined: list[tuple[tuple[int, ...], str]] = []
    for token in ids:
        text = tokenizer.id_to_token(token) or ""
        if text.startswith("##") and joined:
            joined[-1] = ((*joined[-1][0], token), joined[-1][1] + text[2:])
        else:
            joined.append(((token,), text))
    return joined
