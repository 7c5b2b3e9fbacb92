"""Correcting a classifier from review sheets, with its network frozen.

A few hundred of a run's hardest posts are too few, and too unlike the rest, to fine-tune or calibrate on. So
each reviewed label gets a residual in the n-gram table, and every other weight and threshold stays as it is.
"""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from tameez.classify.ngram_fitting import bucket_counts, table_of
from tameez.classify.residual import HIGHEST_IDF, Corrections, fitted_residual, held_out_shifts
from tameez.corpora.datasets import FEWEST_TRAINING_ROWS, Dataset
from tameez.corpora.prepare.similarity import near_duplicate_groups
from tameez.errors import TameezError
from tameez.metrics.comparison import Comparison, compare_flags
from tameez.pipeline.detoxifier import Detoxifier
from tameez.review.consensus import reviewed_posts
from tameez.runtime.classifier import FIRST_STAGE, Classifier
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import TOKENIZER, WEIGHTS, ModelFolder, write_folder
from tameez.runtime.ngrams import BUCKETS, NGRAMS, NGramModel
from tameez.text.escapes import unescaped
from tameez.text.view import normalised
from tameez.training.folders import CHECKPOINT, check_output, model_path
from tameez.training.seen import seen_record, write_seen

_MOST_ERRORS = 0.8  # of a label's rows; beyond it, the model's right answers were probably left blank
_MOST_FLAGS_LOST = 0.005  # to the first stage, as when it was distilled
_logger = logging.getLogger(__name__)


def correct_classifier(
    folder: Path | str,
    sheets: Sequence[Path | str] | Path | str,
    *,
    start_from: Path | str = "bundled",
    labels: Sequence[str] = (),
) -> list[Comparison]:
    """Write to `folder` the model `start_from`, corrected by what `sheets` say of `labels`, or of all.

    Gives each label's figures before and after. No row is scored by a residual that was fitted on it.
    """
    folder, start = Path(folder), ModelFolder(model_path(start_from, "classifier"), ClassifierConfig)
    check_output(folder)
    if (folder / CHECKPOINT).exists() or folder.resolve() == start.path.resolve():
        raise TameezError(f"{folder} holds another model's run. Name a new folder.")
    paths = [Path(sheets)] if isinstance(sheets, str | Path) else list(map(Path, sheets))
    texts, gold, scores = _reviewed(paths, start, labels)
    readings = [normalised(unescaped(text)) for text in texts]
    groups = np.array(near_duplicate_groups(texts))
    config, table = _with_ngram_table(start)
    counts = bucket_counts(readings)
    features = sparse.diags_array(1 / np.sqrt(counts @ table[:-1, -1] + 1)) @ counts
    idf = np.sqrt(table[:-1, -1])

    comparisons, changed = [], []
    for at, label in enumerate(config.labels):
        if label.name not in gold:
            continue
        rows = np.flatnonzero(gold[label.name].notna())
        targets, before = gold[label.name].to_numpy()[rows] == 1, scores[label.name].to_numpy()[rows]
        logits, threshold = (logit(np.clip(each, 1e-4, 1 - 1e-4)) for each in (before, label.threshold))
        data = Corrections(features[rows], idf, logits, threshold, targets, groups[rows])
        if (data.flags() != targets).mean() > _MOST_ERRORS:
            warnings.warn(
                f"The model is wrong on nearly every row with {label.name} filled in, so the figures flatter "
                "any change. Fill in the rows where it is right as well.",
                stacklevel=2,
            )
        residual, shifts = fitted_residual(data), np.zeros(len(rows))
        if residual.any():
            table[:-1, at] += residual / (label.scale * config.ngram_share)
            changed.append(label.name)
            shifts = held_out_shifts(data, fitted_residual)  # each fold chooses its own prior
        comparisons.append(compare_flags(label.name, targets, data.flags(), data.flags(shifts)))

    config.made_from = {
        "corrected": {name: int(gold[name].count()) for name in changed},
        "held_out": msgspec.to_builtins(comparisons),
        "recipe": start.config.made_from.get("recipe", {}),
        "started_from": start.config.made_from,
    }
    _write(folder, start, config, table)
    if changed and config.first_stage and not _first_stage_holds(folder, readings):
        _logger.info("The first stage would clear posts that are now flagged, and is left out.")
        (folder / f"{FIRST_STAGE}.onnx").unlink()
        _write(folder, start, msgspec.structs.replace(config, first_stage=None), table)
    learnt = Dataset(pd.DataFrame({"corpus": "reviews", "split": "train", "text": texts}))
    write_seen(folder, seen_record([learnt], start.path))
    if unchanged := [label.name for label in config.labels if label.name not in changed]:
        _logger.info("Scored as before: %s.", ", ".join(unchanged))
    return comparisons


def _reviewed(
    sheets: list[Path], start: ModelFolder[ClassifierConfig], wanted: Sequence[str]
) -> tuple[list[str], pd.DataFrame, pd.DataFrame]:
    """The posts, their targets for each label that has enough, and the starting model's scores."""
    posts = [post for post in reviewed_posts(sheets) if post.labels]
    results = Detoxifier(start.path, first_stage=False).classify_many(post.text for post in posts)
    scored = [(post, result.scores) for post, result in zip(posts, results, strict=True) if result.scores]
    gold = pd.DataFrame([post.labels for post, _ in scored], dtype=float)
    known = [label.name for label in start.config.labels]
    if unknown := [name for name in wanted or gold.columns if name not in known]:
        warnings.warn(
            f"The starting model has no label {', '.join(unknown)}. To add it, name it with --label-column.",
            stacklevel=3,
        )
    counts = {name: gold[name].count() for name in wanted or known if name in known and name in gold}
    enough = [name for name, count in counts.items() if count >= FEWEST_TRAINING_ROWS]
    if not enough:
        raise TameezError(
            f"Too few labels to learn from. Type 1 or 0 under one of {', '.join(known)} in at least "
            f"{FEWEST_TRAINING_ROWS} rows. A decision alone does not say which label applies."
        )
    if too_few := [name for name in counts if name not in enough]:
        warnings.warn(
            f"{', '.join(too_few)}: under {FEWEST_TRAINING_ROWS} rows are filled in, too few to learn from.",
            stacklevel=3,
        )
    return [post.text for post, _ in scored], gold[enough], pd.DataFrame([scores for _, scores in scored])


def _with_ngram_table(start: ModelFolder[ClassifierConfig]) -> tuple[ClassifierConfig, np.ndarray]:
    """A model that has no table gets an empty one, and scales that leave its scores as they are."""
    config = start.config
    if config.ngram_share:
        return msgspec.structs.replace(config), table_of(NGramModel.from_bytes(start.read(NGRAMS)))
    table = np.zeros((BUCKETS + 1, len(config.labels) + 1), np.float32)
    table[:-1, -1] = (HIGHEST_IDF / 2) ** 2
    labels = [msgspec.structs.replace(label, scale=2 * label.scale) for label in config.labels]
    return msgspec.structs.replace(config, labels=labels, ngram_share=0.5), table


def _write(
    folder: Path, start: ModelFolder[ClassifierConfig], config: ClassifierConfig, table: np.ndarray
) -> None:
    left_out = {TOKENIZER, WEIGHTS} | (set() if config.first_stage else {f"{FIRST_STAGE}.onnx"})
    files = {name: start.read(name) for name in start.config.checksums if name not in left_out}
    files[NGRAMS] = NGramModel(table).to_bytes()
    write_folder(folder, config, start.tokenizer(), start.weights(), files)


def _first_stage_holds(folder: Path, readings: list[str]) -> bool:
    """It reads the n-gram logits, so it follows a residual in part. The reviewed posts move the furthest."""
    classifier, texts = Classifier(folder), [reading.split() for reading in readings]
    quick = classifier.predict(texts)
    cleared = [text for text, each in zip(texts, quick, strict=True) if each.is_cleared]
    kept, lost = (
        sum(bool(classifier.flags(classifier.named(each.scores))) for each in predictions)
        for predictions in (quick, classifier.predict(cleared, quick=False))
    )
    return lost <= _MOST_FLAGS_LOST * (kept + lost)
