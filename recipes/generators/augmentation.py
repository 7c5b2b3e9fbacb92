"""Augmentation of posts whose spans are known. Each function takes the training rows, and gives new ones."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import pandas as pd

from recipes.labels import LABELS, is_harmless
from recipes.model_labels import with_labels
from tameez.classify.glossary import hindi_glossary
from tameez.text.respelling import respelt
from tameez.text.romanise import romanise
from tameez.text.scripts import script_of
from tameez.text.sentences import whole_sentences
from tameez.text.spans import Span
from tameez.text.view import view

_FRIENDLY = ("everyday-tweets", "goemotions", "phinc", "tatoeba-hi")
_PADDED_ROWS = 16_000
_SHORT = 130  # characters
_SWITCHED_SHARE = 0.7  # of the words that the glossary has
_HINDI_WORDS = r"(?i)\b(?:hai|hain|ka|ki|ke|ko|se|nahi|nhi|bhi|kya|aur|ye|ho)\b"


def retyped(rows: pd.DataFrame, retype: Callable[[str], str]) -> pd.DataFrame:
    """The rows with `retype` applied to their texts, and their spans moved along."""

    def moved(text: str, spans: list[Span] | None) -> tuple[str, list[Span] | None]:
        if not isinstance(spans, list) or not spans:
            return retype(text), spans
        cuts = sorted({0, len(text), *(at for span in spans for at in (span.start, span.end))})
        typed, places = "", {0: 0}
        for start, end in pairwise(cuts):
            typed += retype(text[start:end])
            places[end] = len(typed)
        return typed, [Span(places[span.start], places[span.end], span.label) for span in spans]

    pairs = [moved(text, spans) for text, spans in zip(rows["text"], rows["spans"], strict=True)]
    return _with_texts(rows, pairs)


def in_latin_letters(rows: pd.DataFrame) -> pd.DataFrame:
    """A romanised copy of each Hindi row, in the spellings that people type."""
    rng = random.Random(0)
    hindi = rows[rows["text"].map(script_of).isin(("devanagari", "mixed"))]
    return retyped(hindi, lambda text: respelt(romanise(text), rng))


def respelt_posts(rows: pd.DataFrame) -> pd.DataFrame:
    """The model-labelled Hindi and Hinglish posts, spelt another way."""
    rng, rows = random.Random(0), _by_the_policy(rows)
    hinglish = rows[rows["text"].str.contains(_HINDI_WORDS)]
    return pd.concat([in_latin_letters(rows), retyped(hinglish, lambda text: respelt(text, rng, 0.5))])


def cropped_posts(rows: pd.DataFrame) -> pd.DataFrame:
    """Single sentences of abusive posts. They teach where the abuse is, and how a part reads alone."""
    found = []
    for text, spans in _by_the_policy(rows)[["text", "spans"]].to_numpy():
        sentences = whole_sentences(text, view(text)) if spans else []
        for sentence in sentences if len(sentences) > 1 else ():
            start, end = sentence[0].start, sentence[-1].end
            inside = [span for span in spans if span.overlaps(start, end)]
            if all(start <= span.start and span.end <= end for span in inside) and (
                inside or len(sentence) > 3
            ):
                found.append((text[start:end], _shifted(inside, -start)))
    return with_labels(pd.DataFrame(found, columns=["text", "spans"]).drop_duplicates("text"))


def rare_abuse(rows: pd.DataFrame) -> pd.DataFrame:
    """The real threats and sexual abuse again, and the clauses that carry them."""
    rows = _by_the_policy(rows)
    rows = rows[rows["corpus"].str.startswith("labelled") & (rows[["threat", "sexual"]].max(axis=1) == 1)]
    clauses = [
        (text[span.start : span.end], _shifted(inside, -span.start))
        for text, spans in rows[["text", "spans"]].to_numpy()
        for span in spans
        if span.label != "offensive" and len(text[span.start : span.end].split()) > 3
        for inside in [[each for each in spans if span.start <= each.start and each.end <= span.end]]
    ]
    table = with_labels(pd.DataFrame(clauses, columns=["text", "spans"]).drop_duplicates("text"))
    return pd.concat([rows, in_latin_letters(rows), table])


def padded_posts(rows: pd.DataFrame) -> pd.DataFrame:
    """Short posts among friendly ones, or repeated, with their labels kept: company makes nothing milder."""
    rng = random.Random(0)
    short = rows[rows["text"].str.len() < _SHORT]
    company = short[short["corpus"].isin(_FRIENDLY) & is_harmless(short)].groupby("corpus")["text"].agg(list)
    known = _by_the_policy(short)
    weights = 1 + known["hate"].round() + 3 * known[["threat", "sexual"]].max(axis=1)
    chosen = known.sample(_PADDED_ROWS, replace=True, weights=weights, random_state=0)

    def friendly(count: int) -> str:
        posts = (rng.choice(rng.choice(company.tolist())).strip() for _ in range(count))
        return "".join(post + rng.choice((". ", ". ", "! ", " ")) for post in posts)

    def padded(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
        if not spans and len(text) < _SHORT / 3 and rng.random() < 0.4:
            return " ".join([text] * rng.randint(3, 10)), spans
        before, after = map(friendly, rng.choice(((1, 1), (1, 1), (1, 0), (0, 1), (2, 0), (0, 2))))
        return before + text + rng.choice((". ", " ")) + after, _shifted(spans, len(before))

    pairs = [padded(text, spans) for text, spans in chosen[["text", "spans"]].to_numpy()]
    return _with_texts(chosen, pairs)


def code_switched_posts(rows: pd.DataFrame) -> pd.DataFrame:
    """English hate and its look-alikes with Hindi words put in, which ties those to their meanings."""
    rng = random.Random(0)
    in_hindi: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for word, english in hindi_glossary().items():
        in_hindi[english, word.isascii()].append(word)

    def switched(text: str) -> str:
        is_latin = rng.random() < 0.4
        words = [word.text for word in view(text)]
        choices = (
            in_hindi.get((word, is_latin)) if rng.random() < _SWITCHED_SHARE else None for word in words
        )
        return " ".join(
            rng.choice(each[:4]) if each else word for word, each in zip(words, choices, strict=True)
        )

    short = rows[(rows["corpus"] == "dynahate") & (rows["text"].str.len() < _SHORT)]
    return short.assign(text=short["text"].map(switched))


def _by_the_policy(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows for which every label and span is known."""
    return rows[rows["spans"].notna() & rows[list(LABELS)].notna().all(axis=1)]


def _shifted(spans: Iterable[Span], by: int) -> list[Span]:
    return [Span(span.start + by, span.end + by, span.label) for span in spans]


def _with_texts(rows: pd.DataFrame, pairs: Sequence[tuple[str, list[Span] | None]]) -> pd.DataFrame:
    spans = pd.Series([spans for _, spans in pairs], rows.index, object)
    return rows.assign(text=[text for text, _ in pairs], spans=spans)
