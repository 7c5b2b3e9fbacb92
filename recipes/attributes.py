"""Targets for the outputs that Perspective's clients ask for, distilled from Detoxify's own weights."""

from pathlib import Path

import pandas as pd
import torch
import transformers

from recipes.labels import LABELS
from recipes.model_labels import model_labelled
from recipes.tables import TrainingCorpora
from tameez.classify.encoders import from_hub
from tameez.corpora.datasets import AnnotatedPosts
from tameez.text import lexicon
from tameez.text.spans import Span
from tameez.text.view import normalised
from tameez.training.batching import sorted_batches
from tameez.training.precision import uses_bfloat16
from tameez.training.recipes import Schedule

TEACHER = "unitary/toxic-bert@4d6c22e74ba2fdd26bc4f7238f50766b045a0d94"
ATTRIBUTES = {"severe_toxicity": "severe_toxic", "insult": "insult", "profanity": "obscene"}  # ours: its
ENGLISH = "trac1-en uli-en hasoc-en olid edos measuring-hate hatexplain dynahate davidson goemotions".split()
_TAUGHT_POSTS = 3500
_PROFANE = {"profanity", "sexual", "explicit"}  # kinds of term in the lexicon


def teacher_scores(texts: list[str]) -> pd.DataFrame:
    """A column for each of the teacher's own labels."""
    tokenizer, model = from_hub(TEACHER, "teacher", transformers.AutoModelForSequenceClassification)
    scores = torch.empty(len(texts), model.config.num_labels)
    in_bfloat16 = uses_bfloat16(Schedule(), model.device)
    for rows in sorted_batches(list(map(len, tokenizer(texts)["input_ids"])), 16):
        batch = tokenizer([texts[at] for at in rows], padding=True, truncation=True, return_tensors="pt")
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, in_bfloat16):
            scores[rows] = model(**batch).logits.float().sigmoid()
    return pd.DataFrame(scores.numpy(), columns=list(model.config.id2label.values()))


def score_with_teacher(file: Path, corpora: TrainingCorpora) -> None:
    """Abusive English posts of the first round. The teacher reads no other language."""
    rows = model_labelled("1", corpora)
    texts = rows.loc[rows["source"].isin(ENGLISH) & rows["spans"].map(bool), "text"].drop_duplicates()
    texts = texts[texts.str.len() <= 200].sample(_TAUGHT_POSTS, random_state=0)
    scores = teacher_scores(texts.tolist()).rename(columns={its: ours for ours, its in ATTRIBUTES.items()})
    file.parent.mkdir(parents=True, exist_ok=True)
    scores[list(ATTRIBUTES)].set_axis(texts).round(3).to_parquet(file)


def with_attributes(posts: AnnotatedPosts, file: Path) -> AnnotatedPosts:
    """The teacher's scores where there are any. Harmless posts get 0, and others go by their spans."""
    table = posts.table
    by_words = pd.DataFrame(
        map(_by_words, table["text"], table["spans"]), columns=list(ATTRIBUTES), dtype=float
    )
    by_words[(table[list(LABELS)] == 0).all(axis=1)] = 0.0
    taught = pd.read_parquet(file).reindex(table["text"]).reset_index(drop=True)
    return AnnotatedPosts(table.join(taught.fillna(by_words)), posts.labels, tuple(ATTRIBUTES))


def _by_words(text: str, spans: list[Span] | None) -> dict[str, float]:
    """For Hindi and Hinglish, where no teacher can say."""
    if not isinstance(spans, list) or not spans:
        return {}
    words = {word for span in spans for word in normalised(text[span.start : span.end]).split()}
    is_hindi = not text.isascii() or not {"hai", "ka", "ki", "ko", "ke"}.isdisjoint(text.lower().split())
    kinds = {lexicon.terms()[word].kind for word in words & lexicon.terms().keys()}
    if not (is_hindi and kinds):
        return {}
    return {"profanity": float(bool(kinds & _PROFANE))} | ({"insult": 1.0} if kinds != {"profanity"} else {})
