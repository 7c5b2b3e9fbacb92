"""A fine-tuned BART or T5, run without torch. Sentences go one at a time, so none depends on another."""

import json
import threading
from collections.abc import Collection
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import regex

from tameez.runtime.config import Seq2SeqConfig
from tameez.runtime.drafting import Cache, DraftedSearch
from tameez.runtime.folder import BUNDLED, CONFIG, SCALE_SUFFIX, ModelFolder
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.subwords import Subwords

BUNDLED_REWRITER = BUNDLED / "rewriter"
SPELLINGS = "spellings.json"
TOKENS, MEAN_SUFFIX = "tokens", ".mean"
MOST_TOKENS_ADDED = 12
_MOST_CHARACTERS = 4000  # links and emoji take no tokens, but a flood of them would take time


class Seq2Seq:
    """The bundled one is read on first use, since many runs never need it."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.folder = ModelFolder(BUNDLED_REWRITER if path is None else path, Seq2SeqConfig)
        self._lock = threading.Lock()
        # A user's folder should fail now, not at the first rude post.
        self._network = None if path is None else _Network(self.folder)

    def _loaded(self) -> "_Network":
        with self._lock:
            self._network = self._network or _Network(self.folder)
        return self._network

    def wordings(
        self,
        sentence: str,
        most: int = 1,
        avoided: Collection[str] = (),
        least: float = -np.inf,
        scores: np.ndarray | None = None,
    ) -> dict[str, float]:
        """Up to `most`, greedy's first, to their log-probabilities. Links, handles and the like are kept.

        None copies the words of the sentence that are `avoided`. There are none for a sentence that is too
        long, or once the log-probability falls under `least`. `scores` is how abusive each character is.
        """
        if len(sentence) > _MOST_CHARACTERS:
            return {}
        network = self._loaded()
        subwords = network.subwords
        plain = subwords.plain(sentence)
        encoded = subwords.tokenizer.encode(plain.text, add_special_tokens=False)
        if not 0 < len(encoded.ids) <= self.folder.config.longest_input:
            return {}
        # A word is barred by its first token, unless another word of the sentence needs that.
        words = [regex.escape(text) for word in avoided if (text := subwords.plain(word).text)]
        found = regex.finditer(rf"(?i)(?<!\w)(?:{'|'.join(words)})(?!\w)", plain.text) if words else ()
        places = [
            [
                at
                for at, (start, end) in enumerate(encoded.offsets)
                if start < word.end() and word.start() < end
            ]
            for word in found
        ]
        needed = {token for at, token in enumerate(encoded.ids) if not any(at in each for each in places)}
        barred = {encoded.ids[each[0]] for each in places if each} - needed
        wordings: dict[str, float] = {}
        abuse = None if scores is None else subwords.abuse(plain, scores)
        for output, log_probability in network.outputs(encoded.ids, abuse, most, barred, least):
            text = subwords.text(output)
            if text and "\ufffd" not in text and (whole := plain.restored(text, network.spellings)):
                wordings.setdefault(whole, log_probability)
        return wordings

    def greedy(self, sentence: str) -> str:
        """The likeliest wording with no word avoided, or else the sentence as it is."""
        return next(iter(self.wordings(sentence)), sentence)


def load_normalizer(path: Path | str | None) -> Normalizer | Seq2Seq:
    """Whichever kind `tameez train normalizer` left in the folder."""
    return Seq2Seq(path) if path is not None and is_seq2seq(Path(path)) else Normalizer(path)


def is_seq2seq(path: Path) -> bool:
    try:
        return json.loads((path / CONFIG).read_bytes())["kind"] == Seq2SeqConfig.__struct_config__.tag
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False  # `ModelFolder` says what is wrong


class _Network:
    def __init__(self, folder: ModelFolder[Seq2SeqConfig]) -> None:
        self._config = folder.config
        self.subwords = Subwords(folder.tokenizer())
        with folder.checking(f"{SPELLINGS} cannot be read"):
            self.spellings = msgspec.json.decode(folder.read(SPELLINGS), type=dict[str, str])
        [self._encoder] = folder.sessions("encoder", weights=folder.weights("encoder.safetensors"))
        weights = folder.weights()
        [self._decoder] = folder.sessions("decoder", weights=weights)
        self._table = {name: weight for name, weight in weights.items() if name.startswith(TOKENS)}
        self._source_names = [each.name for each in self._encoder.get_outputs()]
        self._past = {each.name: each.shape for each in self._decoder.get_inputs() if "past" in each.name}
        self._outputs = ["log_probabilities", *(name.removeprefix("past_") for name in self._past)]
        # A config edited by hand should fail now, not at the first rude post.
        with folder.checking(f"{CONFIG} does not fit the weights"):
            self._embedded([*self._config.opening_ids, *self._config.start_ids, self._config.end_id])
            self._mask = None if self._config.mask_id is None else self._embedded([self._config.mask_id])

    def outputs(
        self, ids: list[int], abuse: list[float] | None, most: int, barred: Collection[int], least: float
    ) -> list[tuple[list[int], float]]:
        config = self._config
        source = [*config.opening_ids, *ids, config.end_id]
        embeddings = self._embedded(source)
        if abuse and self._mask is not None:
            embeddings[len(config.opening_ids) : -1] += np.array(abuse, np.float32)[:, None] * self._mask
        feed = {"embeddings": embeddings, "positions": np.arange(len(source), dtype=np.int64)}
        step = partial(self._step, dict(zip(self._source_names, self._encoder.run(None, feed), strict=True)))
        longest = len(ids) + MOST_TOKENS_ADDED
        search = DraftedSearch(step, ids, config.start_ids, config.end_id, longest, barred, least)
        return search.outputs(
            [np.zeros((heads, 0, size), np.float32) for heads, _, size in self._past.values()], most
        )

    def _step(self, source: dict[str, np.ndarray], ids: list[int], cache: Cache) -> tuple[np.ndarray, Cache]:
        so_far = np.arange(cache[0].shape[1] + len(ids), dtype=np.int64)
        feed = {
            "embeddings": self._embedded(ids),
            "positions": so_far[-len(ids) :],
            "positions_so_far": so_far,
        }
        past = dict(zip(self._past, cache, strict=True))
        log_probabilities, *cache = self._decoder.run(self._outputs, feed | source | past)
        return log_probabilities, cache

    def _embedded(self, ids: list[int]) -> np.ndarray:
        """Looked up here, so that the two graphs do not each hold the table."""
        rows = self._table[TOKENS][ids]
        if rows.dtype != np.uint8:
            return rows
        codes = np.stack([rows & 15, rows >> 4], axis=-1).reshape(*rows.shape[:2], -1).astype(np.float32) - 8
        scales = self._table[TOKENS + SCALE_SUFFIX].reshape(-1, rows.shape[1], 1)[ids]
        return (codes * scales).reshape(len(ids), -1) + self._table[TOKENS + MEAN_SUFFIX]
