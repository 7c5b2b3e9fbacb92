"""The stages that make the bundled classifier. Each is skipped if its result is in `runs`."""

import tomllib
from pathlib import Path

import msgspec
import pandas as pd

from recipes.attributes import ATTRIBUTES, score_with_teacher, with_attributes
from recipes.labels import LABELS
from recipes.mixture import labelled_mixture
from recipes.released import released_model
from recipes.tables import SETTINGS, TrainingCorpora
from tameez import ClassifierRecipe, read_recipe, train_classifier
from tameez.classify.distilling import add_first_stage
from tameez.corpora.datasets import AnnotatedPosts, Dataset
from tameez.corpora.split_names import Split
from tameez.corpora.tables import TABLES
from tameez.runtime.classifier import FIRST_STAGE
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import CONFIG, ModelFolder, copy_model
from tameez.text.spans import Span
from tameez.training.seen import seen_record, write_seen

FIRST_PASS, SECOND_PASS, TRAINED = "classifier", "classifier-2", "classifier-3"
FINISHED = "classifier-finished"
_TEACHER_SCORES = "teacher-scores.parquet"
UNSEEN = ("cm-politics",)  # kept out altogether, to measure learning from corrections on


def rebuild_classifier(runs: Path, corpora: TrainingCorpora, target: Path) -> None:
    if not (runs / FIRST_PASS / CONFIG).exists():
        posts, start = training_posts(runs, corpora), released_model("classifier", runs)
        train_classifier(runs / FIRST_PASS, _recipe(FIRST_PASS), posts=posts, start_from=start)
    for before, name in ((FIRST_PASS, SECOND_PASS), (SECOND_PASS, TRAINED)):
        if not (runs / name / CONFIG).exists():
            posts = later_posts(_recipe(name), runs, corpora)
            train_classifier(runs / name, _recipe(name), posts=posts, start_from=runs / before)
    distilled = first_stage_posts(runs, corpora)
    if not (runs / FINISHED / f"{FIRST_STAGE}.onnx").exists():
        copy_with_thresholds(runs / TRAINED, runs / FINISHED)
        add_first_stage(runs / FINISHED, distilled)
    copy_model(runs / FINISHED, target)
    _record_seen(runs, corpora, distilled, target)


def training_posts(runs: Path, corpora: TrainingCorpora) -> AnnotatedPosts:
    """Kept in a file, since making them takes minutes."""
    file = runs / "mixture.parquet"
    if not file.exists():
        wanted = _recipe(FIRST_PASS).schedule.rows_per_epoch
        # The n-gram model learns from the spare rows too.
        posts = labelled_mixture(wanted, corpora, {name: 2 * rows for name, rows in wanted.items()})
        if not (teacher := runs / _TEACHER_SCORES).exists():
            score_with_teacher(teacher, corpora)
        posts = with_attributes(posts, teacher)
        spans = [
            msgspec.json.encode(each if isinstance(each, list) else None) for each in posts.table["spans"]
        ]
        runs.mkdir(parents=True, exist_ok=True)
        posts.table.assign(spans=spans).to_parquet(unfinished := file.with_suffix(".part"))
        unfinished.replace(file)
    table = pd.read_parquet(file)
    table["spans"] = table["spans"].map(msgspec.json.Decoder(list[Span] | None).decode)
    return AnnotatedPosts(table, LABELS, tuple(name for name in ATTRIBUTES if name in table))


def later_posts(recipe: ClassifierRecipe, runs: Path, corpora: TrainingCorpora) -> AnnotatedPosts:
    """The recipe's new tables, and the first pass's: whole to refit the n-gram model, or else samples."""
    wanted, first = recipe.schedule.rows_per_epoch, training_posts(runs, corpora)
    new = labelled_mixture([name for name in wanted if name not in set(first.table["corpus"])], corpora)
    new_rows = with_attributes(new, runs / _TEACHER_SCORES).table.query("split == 'train'")
    old = first.table.query("split == 'train' and corpus in @wanted").sample(frac=1, random_state=0)
    if recipe.ngram_share:
        old = old[~old["text"].isin(new_rows["text"])]
    else:
        old = old[old.groupby("corpus").cumcount() < old["corpus"].map(wanted)]
    table = pd.concat([new_rows, old, first.table.query("split == 'dev'")], ignore_index=True)
    return AnnotatedPosts(table, first.labels, first.attributes)


def copy_with_thresholds(source: Path, target: Path) -> None:
    chosen = tomllib.loads((SETTINGS / "thresholds.toml").read_text(encoding="utf-8"))
    config = ModelFolder(source, ClassifierConfig).config
    config.labels = [
        msgspec.structs.replace(each, threshold=chosen[each.name], doubt=chosen["doubt"].get(each.name))
        for each in config.labels
    ]
    config.span_threshold = chosen["spans"]
    config.made_from.pop("dev")  # its figures were for the thresholds that training chose
    copy_model(source, target)
    (target / CONFIG).write_bytes(msgspec.json.encode(config))


def first_stage_posts(runs: Path, corpora: TrainingCorpora) -> pd.DataFrame:
    """Where a corpus's dev split is too small, training posts that the first stage never sees fill it."""
    wanted = tomllib.loads((SETTINGS / "first-stage.toml").read_text(encoding="utf-8"))
    mixture = later_posts(_recipe(TRAINED), runs, corpora).table

    def texts_of(name: str, split: Split) -> pd.Series:
        is_table = name in corpora.shared_tables()
        rows = corpora.rows(name, split) if is_table else mixture.query("corpus == @name and split == @split")
        return rows["text"].drop_duplicates()

    parts = []
    for name in wanted["train"] | wanted["dev"]:
        train, dev = texts_of(name, "train"), texts_of(name, "dev")
        train, count = train.sample(frac=1, random_state=1), wanted["train"].get(name, 0)
        sides = {
            "train": train.iloc[:count],
            "dev": pd.concat([dev, train.iloc[count:]]).head(wanted["dev"].get(name, 0)),
        }
        parts += [
            pd.DataFrame({"corpus": name, "split": split, "text": texts}) for split, texts in sides.items()
        ]
    return pd.concat(parts, ignore_index=True)


def _recipe(name: str) -> ClassifierRecipe:
    return read_recipe(SETTINGS / f"{name}.toml", ClassifierRecipe)


def _record_seen(runs: Path, corpora: TrainingCorpora, distilled: pd.DataFrame, target: Path) -> None:
    """Less the synthetic posts, which would double the file, and with the dev splits that set thresholds."""
    rows = pd.concat(
        [corpora.rows(name, split)[["split", "text"]] for name in TABLES for split in ("train", "dev")]
    )
    real, seen = seen_record([Dataset(rows)], None), seen_record([], runs / TRAINED)
    seen.hashes &= real.hashes
    tuned_on = pd.concat([corpora.rows(name, "dev") for name in TABLES if name not in UNSEEN])
    seen.hashes |= seen_record([Dataset(tuned_on), Dataset(distilled)], None).hashes
    write_seen(target, seen)
