"""The bundled rewriter: BART, fine-tuned in two passes on the pairs that teach the most for their cost."""

import re
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from recipes.edited import EDITED, edited_sentences
from recipes.ranker.verdicts import verdicts
from recipes.tables import SETTINGS, TrainingCorpora
from tameez import NormalizerRecipe, read_recipe, train_normalizer
from tameez.corpora.datasets import Pairs
from tameez.normalize.pretrained.model import FLOAT_COPY
from tameez.runtime.folder import copy_model
from tameez.text.diff import edits_between
from tameez.text.edits import edited_part
from tameez.text.excerpt import excerpt
from tameez.text.fingerprint import fingerprint
from tameez.text.pieces import is_wordlike, text_pieces
from tameez.text.scripts import has_devanagari
from tameez.text.view import view
from tameez.training.recipes import Schedule
from tameez.training.seen import SEEN

PASSES = ("rewriter", "rewriter-2")
_MOST_WORDS = 26  # and marks; a longer pair costs as much as two others
_SPARE = 1.04  # training leaves out a few more pairs
_MOST_DEV_ROWS = 90  # of each table
_TOKENISER_SPACE = re.compile(r" (?=[.,!?;:](?!\w)|(?:n't|'(?:t|s|m|d|re|ve|ll))\b)")  # as in "don 't go ."


def rebuild_rewriter(runs: Path, corpora: TrainingCorpora, classifier: Path, target: Path) -> None:
    """A finished pass is skipped. Delete its `seen.json` to export again from its checkpoint."""
    before = None
    for seed, name in enumerate(PASSES):
        if not (runs / name / SEEN).exists():  # the last file to be written
            recipe = read_recipe(SETTINGS / f"{name}.toml", NormalizerRecipe)
            if before:
                recipe = msgspec.structs.replace(recipe, pretrained=str(before / FLOAT_COPY))
            pairs = rewriter_pairs(recipe.schedule, corpora, seed)
            train_normalizer(runs / name, recipe, pairs=pairs, classifier=classifier)
        before = runs / name
    copy_model(runs / PASSES[-1], target)


def rewriter_pairs(schedule: Schedule, corpora: TrainingCorpora, seed: int) -> Pairs:
    """As many training pairs of each table as the schedule will draw, and some dev pairs."""
    judged = verdicts(corpora)["post"].drop_duplicates()
    paradetox = corpora.rows("paradetox", "train")["text"].drop_duplicates()
    parts = []
    for name, count in schedule.rows_per_epoch.items():
        rows = edited_sentences(name, corpora) if name in EDITED else corpora.rows(name, "train")
        # The ranker must learn from candidates for posts that their proposer never saw.
        rows = rows[~_lies_in(rows["text"], judged)]
        # One sentence of a training post can be a whole post of a test set.
        is_held_out = corpora.is_held_out(rows["text"]) | corpora.is_held_out(rows["civil"])
        rows = rows[~is_held_out].drop_duplicates("text")
        is_tokenised = _lies_in(rows["text"], paradetox)
        for side in ("text", "civil"):
            rows.loc[is_tokenised, side] = rows[side].str.replace(_TOKENISER_SPACE, "", regex=True)
        is_like_use = ~(rows["text"].map(has_devanagari) | is_tokenised)
        cropped = [_cropped(*pair) for pair in rows[["text", "civil"]].to_numpy()]
        rows = pd.DataFrame(cropped, rows.index, ["text", "civil"]).assign(split=rows["split"], corpus=name)
        rows = rows[rows["text"].map(view).map(len) <= _MOST_WORDS]
        # Deleting is the first stage's work, but some deletions stay in so that it is not unlearnt.
        rephrases = [_rephrases(*pair) for pair in rows[["text", "civil"]].to_numpy()]
        worth = is_like_use[rows.index] + 1.2 * np.array(rephrases)
        worth += 1.5 * np.random.default_rng(seed).random(len(rows))
        rows = rows.loc[worth.sort_values(ascending=False, kind="stable").index]
        parts.append(rows[rows["split"] == "train"].head(round(count * (schedule.epochs or 1) * _SPARE)))
        parts.append(rows[rows["split"] == "dev"].head(_MOST_DEV_ROWS))
    return Pairs(pd.concat(parts, ignore_index=True)[["corpus", "split", "text", "civil"]])


def _lies_in(sentences: pd.Series, posts: pd.Series) -> pd.Series:
    joined, whole = "\n".join(posts).encode(errors="replace"), set(posts.map(fingerprint))
    return sentences.map(lambda text: fingerprint(text) in whole or text.encode(errors="replace") in joined)


def _cropped(text: str, civil: str) -> tuple[str, str]:
    """The clauses round the edits, as the rewriter is given those round the abuse."""
    words, edits = view(text), edits_between(text, 0, len(text), civil)
    if not (words and edits):
        return text, civil
    marked = [at for at, word in enumerate(words) if edits[0].start < word.end and word.start < edits[-1].end]
    part = excerpt(words, marked)
    start, end = min(part[0].start, edits[0].start), max(part[-1].end, edits[-1].end)
    return text[start:end].strip(), edited_part(text, start, end, edits).strip()


def _rephrases(text: str, civil: str) -> bool:
    return any(map(is_wordlike, set(text_pieces(civil)).difference(text_pieces(text))))
