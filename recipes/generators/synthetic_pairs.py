"""Rewrite pairs for the bundled normalizer: the human ones, and some made for what those lack.

ParaDetox is English, tidy and short. Pairs made from real harmless posts teach the normalizer to leave
Hinglish, Devanagari, tags and emoji alone, and to find the offence in a longer sentence.
"""

import random
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import cache, partial

import pandas as pd

from recipes.edited import EDITED, edited_sentences
from recipes.generators.asides import with_abuse
from recipes.generators.swaps import swapped_pairs
from recipes.labels import is_harmless, labelled
from tameez.corpora.datasets import Pairs
from tameez.corpora.splits import PublicCorpora
from tameez.text import lexicon
from tameez.text.pieces import is_wordlike, text_pieces
from tameez.text.romanise import romanise
from tameez.text.scripts import script_of

ABUSE_ADDED, LENGTHENED, SWAPPED = "abuse-added", "lengthened", "swapped"
_HARMLESS_SOURCES = {"en": ("everyday-tweets", "uli-en"), "hi": ("phinc", "uli-hi", "trac1-hi")}
_SOURCES_OF_SWAPS = ("goemotions", "uli-en", "trac1-en", "phinc", "uli-hi", "trac1-hi")
_MOST_HARMLESS_ROWS = 20_000
_ROWS_FOR_EACH_LANGUAGE = 9000
_LEAST_OVERLAP = 0.5  # a freer paraphrase is more than a small model can learn, and teaches it to drop things


def pair_mixture(names: Iterable[str], corpora: PublicCorpora) -> Pairs:
    """The train and dev splits of the tables named. ABUSE_ADDED, LENGTHENED and SWAPPED are made here."""
    harmless = cache(partial(_harmless_posts, corpora=corpora))
    parts = []
    for name in names:
        if name in (ABUSE_ADDED, LENGTHENED, SWAPPED):
            parts.append(_made(name, corpora, harmless).assign(corpus=name, split="train"))
        else:
            train, dev = _train_and_dev(name, corpora)
            # One sentence of a training post can be a whole post of a test set.
            train = train[~corpora.is_held_out(train["text"]) & ~corpora.is_held_out(train["civil"])]
            train = _in_both_scripts(train)
            parts += [rows.assign(corpus=name) for rows in (train, dev)]
    return Pairs(pd.concat(parts, ignore_index=True)[["corpus", "split", "text", "civil"]])


def _in_both_scripts(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a romanised copy of each Hindi row, so that it teaches Hinglish too."""
    hindi = rows[rows["text"].map(script_of).isin(("devanagari", "mixed"))]
    copies = hindi.assign(**{side: hindi[side].map(romanise) for side in ("text", "civil") if side in rows})
    return pd.concat([rows, copies], ignore_index=True)


def _train_and_dev(name: str, corpora: PublicCorpora) -> tuple[pd.DataFrame, pd.DataFrame]:
    if name in EDITED:
        rows = edited_sentences(name, corpora)
        return rows[rows["split"] == "train"], rows[rows["split"] == "dev"]
    train = corpora.rows(name, "train")
    return train[train.apply(_stays_close, axis=1)], corpora.rows(name, "dev")


def _stays_close(pair: pd.Series) -> bool:
    before, after = (
        [piece for piece in text_pieces(pair[side]) if is_wordlike(piece)] for side in ("text", "civil")
    )
    return len(before) < 7 or SequenceMatcher(None, before, after).ratio() >= _LEAST_OVERLAP


def _made(name: str, corpora: PublicCorpora, harmless: Callable[[str], list[list[str]]]) -> pd.DataFrame:
    rng = random.Random(0)
    if name == SWAPPED:
        posts = [words for source in _SOURCES_OF_SWAPS for words in harmless(source)]
        return pd.DataFrame(swapped_pairs(posts, rng), columns=["text", "civil"])
    written = list(corpora.rows("written-rewrites", "train")[["text", "civil"]].itertuples(index=False))
    pairs = []
    for language, sources in _HARMLESS_SOURCES.items():
        for _ in range(_ROWS_FOR_EACH_LANGUAGE):
            words = rng.choice(harmless(rng.choice(sources)))
            if name == ABUSE_ADDED:
                words = words[: rng.randint(8, 26)]
                pairs.append((with_abuse(words, language, rng, respelt_share=0.2), " ".join(words)))
            else:
                pairs.append(_lengthened(rng.choice(written), words[: rng.randint(2, 12)], rng))
    return pd.DataFrame(pairs, columns=["text", "civil"])


def _harmless_posts(name: str, corpora: PublicCorpora) -> list[list[str]]:
    rows = _in_both_scripts(labelled(name, corpora.rows(name, "train").head(_MOST_HARMLESS_ROWS)))
    posts = map(text_pieces, rows.loc[is_harmless(rows), "text"])
    return [
        _with_contractions_whole(post)
        for post in posts
        if len(post) > 2 and not lexicon.terms().keys() & post
    ]


def _with_contractions_whole(pieces: list[str]) -> list[str]:
    return " ".join(pieces).replace(" ' ", "'").split()


def _lengthened(pair: tuple[str, str], words: list[str], rng: random.Random) -> tuple[str, str]:
    company, joint = " ".join(words), rng.choice((" ", " ", " , "))
    before, after = (company + joint, "") if rng.random() < 0.5 else ("", joint + company)
    rude, civil = (side.rstrip(".!?।") if after else side for side in pair)
    return before + rude + after, before + civil + after
