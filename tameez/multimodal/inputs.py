"""A meme as a multimodal model takes it, alike in training and afterwards."""

from collections.abc import Collection

import numpy as np
import regex
from PIL import Image
from simplemma import lemmatize
from tokenizers import Tokenizer

from tameez.dumps.writers.values import whole_characters
from tameez.multimodal.config import ImageInput, TextInput
from tameez.runtime.glosses import Glosses
from tameez.text.entities import LINK
from tameez.text.view import normalised

_LINK = regex.compile(rf"{LINK}|\S+\.(?:com|net|org)\b", regex.IGNORECASE)  # and memes' watermarks
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_CLITIC = regex.compile(r"n['’]t\b|['’](?:s|m|d|re|ve|ll)\b")
_CROP_FROM = 256 / 224
_LONGEST_READ = 10_000  # characters: far more than any window holds


def lemmas(text: str, stop_words: Collection[str]) -> list[str]:
    """Constantin's cleaning: no capitals, links, punctuation, numbers, emoji or stop words; root forms."""
    words = _WORD.findall(_CLITIC.sub(" ", _LINK.sub(" ", text).lower()))
    return [lemmatize(word, "en").lower() for word in words if word not in stop_words]


def token_ids(text: str, how: TextInput, tokenizer: Tokenizer, glosses: Glosses) -> list[int]:
    text = whole_characters(text[:_LONGEST_READ])
    if how.cleaning == "view":
        reading = normalised(text)
        ids = glosses.token_ids(reading, tokenizer) if reading else []
    else:
        cleaned = " ".join(lemmas(text, how.stop_words)) if how.cleaning == "lemmas" else text
        ids = tokenizer.encode(cleaned, add_special_tokens=False).ids
    return [how.opening_id, *ids[: how.window], how.closing_id]


def padded_ids(rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Ids and a mask, (batch, time). Texts with no words still leave a head one masked token to read."""
    ids = np.zeros((len(rows), max(3, *map(len, rows))), np.int64)
    mask = np.zeros_like(ids)
    for at, row in enumerate(rows):
        ids[at, : len(row)], mask[at, : len(row)] = row, 1
    return ids, mask


def keyword_vector(text: str, how: TextInput) -> np.ndarray:
    """1 for each keyword, of one word or several, that the text holds."""
    words = _spaced(text) if how.keywords else ""
    return np.array([_spaced(keyword) in words for keyword in how.keywords], np.float32)


def pixels(image: Image.Image, how: ImageInput, crop_seed: int | None = None) -> np.ndarray:
    """(3, size, size): the whole image squeezed into a square or, with a seed, a random part of that."""
    side = how.size if crop_seed is None else round(how.size * _CROP_FROM)
    square = np.asarray(image.resize((side, side), Image.Resampling.BICUBIC)) / 255
    top, left = np.random.default_rng(crop_seed or 0).integers(side - how.size + 1, size=2)
    crop = square[top : top + how.size, left : left + how.size]
    return ((crop - how.mean) / how.deviation).transpose(2, 0, 1).astype(np.float32)


def _spaced(text: str) -> str:
    words = regex.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
