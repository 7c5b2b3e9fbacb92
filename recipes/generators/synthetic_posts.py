"""Synthetic labelled posts, for what the public corpora show too seldom."""

import random
import string
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pandas as pd

from recipes.generators import augmentation
from recipes.generators.asides import with_abuse
from recipes.labels import is_harmless
from tameez.text import lexicon
from tameez.text.folding import fold

_ROWS = 12_000
_HINDI_SOURCES = ("phinc", "uli-hi", "trac1-hi")


def respelt_abuse(rows: pd.DataFrame) -> pd.DataFrame:
    """Harmless Hindi and Hinglish posts with an insult added, in spellings that no lexicon lists."""
    rng = random.Random(0)
    hindi = rows[rows["corpus"].isin(_HINDI_SOURCES)]
    harmless = hindi[is_harmless(hindi)].sample(frac=1, random_state=0).head(_ROWS)
    posts = [text.split()[: rng.randint(3, 12)] for text in harmless["text"]]
    texts = [with_abuse(words, "hi", rng, respelt_share=0.7) for words in posts]
    return harmless.assign(text=texts, offensive=1.0, sexist=np.nan, spans=None)


def look_alikes(rows: pd.DataFrame) -> pd.DataFrame:
    """Snatches of harmless posts around a word that only starts like a rude one, as "chutney" does."""
    terms = lexicon.terms()

    @cache
    def starts_rudely(word: str) -> bool:
        return word not in terms and any(word[:size] in terms for size in range(3, len(word)))

    known = rows.dropna(subset="offensive").sample(frac=1, random_state=0)
    is_usable = is_harmless(known).tolist()
    uses: dict[str, list[tuple[int, str]]] = defaultdict(list)
    abuses: Counter[str] = Counter()
    for row, (text, offensive) in enumerate(known[["text", "offensive"]].to_numpy()):
        words = text.split()
        for at, word in enumerate(fold(each).strip(string.punctuation) for each in words):
            if starts_rudely(word):
                abuses[word] += offensive
                if is_usable[row]:
                    uses[word].append((row, " ".join(words[max(0, at - 5) : at + 6])))
    # A word that is seen once, or often in abuse, may be a rude one that the lexicon lacks.
    chosen = [use for word, found in uses.items() if len(found) >= 2 + 3 * abuses[word] for use in found[:6]]
    return known.iloc[[row for row, _ in chosen]].assign(text=[text for _, text in chosen], spans=None)


SYNTHETIC_POSTS = {
    "respelt-abuse": respelt_abuse,
    "look-alikes": look_alikes,
    "respelt": augmentation.respelt_posts,
    "cropped": augmentation.cropped_posts,
    "rare-abuse": augmentation.rare_abuse,
    "padded": augmentation.padded_posts,
    "code-switched": augmentation.code_switched_posts,
}
