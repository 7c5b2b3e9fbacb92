"""From a dump to a sheet, and from labelled posts to a corpus."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from tameez.corpora.prepare.cells import MAX_CLASSES, SCORES, NamedColumn, label_in, split_in
from tameez.corpora.prepare.duplicates import drop_duplicates
from tameez.corpora.prepare.folder import check_folder, save_corpus
from tameez.corpora.prepare.rows import Row, kept
from tameez.corpora.prepare.sheet import check_sheet_path, key_of, read_scores, write_sheet
from tameez.corpora.prepare.similarity import near_duplicate_groups
from tameez.corpora.prepare.splitting import assign_splits, groups_in
from tameez.corpora.prepare.statistics import Statistics, class_order, statistics_of
from tameez.corpora.split_names import SPLITS
from tameez.dumps.columns import listed, quoted
from tameez.dumps.post import LONGEST_POST, Post
from tameez.dumps.reading import Dump
from tameez.dumps.writers.delimited import without_guard
from tameez.errors import TameezError
from tameez.text.cleaning import Preset, clean
from tameez.text.escapes import unescaped
from tameez.text.scripts import script_of

LABEL_NAMES = ("label", "labels", "class", "score", "hate_score")


@dataclass(frozen=True, slots=True)
class Settings:
    """Labels come from the `scores` sheets, else from `label_column`, else from a column named like one."""

    preset: Preset = "light"
    scores: Sequence[Path] = ()
    label_column: str | None = None
    merge: bool = False
    split_column: str | None = None
    seed: int = 0


def prepare_sheet(
    dump: Dump,
    sheet: Path,
    *,
    preset: Preset = "light",
    force: bool = False,
    warn: Callable[[str], None] = warnings.warn,
    progress: Callable[[int], None] = lambda posts: None,
) -> Statistics:
    """Write each distinct post to a sheet, to be scored 0, 1 or 2."""
    check_sheet_path(sheet, dump.files, force)
    rows = [row for _, row in _cleaned(dump, preset, progress)]
    drop_duplicates(rows)
    _require_rows(rows)
    write_sheet(sheet, rows, warn)
    return statistics_of(rows)


def prepare_corpus(
    dump: Dump,
    folder: Path,
    settings: Settings,
    *,
    force: bool = False,
    warn: Callable[[str], None] = warnings.warn,
    progress: Callable[[int], None] = lambda posts: None,
) -> Statistics:
    """Write the labelled posts to a folder that `load_corpus` reads."""
    check_folder(folder, [*dump.files, *filter(Path.exists, settings.scores)], force)
    rows, label_column = _labelled(dump, settings, warn, progress)
    if settings.merge:
        _merge_scores(rows)
    drop_duplicates(rows)
    for row in kept(rows):
        if row.label is None:
            row.dropped = "unlabelled"
        elif settings.split_column and row.split is None:
            row.dropped = "no_split"
    _require_rows(rows)
    _split(kept(rows), settings, warn)

    statistics = statistics_of(rows)
    made_with = asdict(settings) | {
        "inputs": [path.name for path in dump.files],
        "scores": [path.name for path in settings.scores],
        "label_column": label_column,
    }
    save_corpus(folder, rows, statistics, made_with, warn)
    return statistics


def _cleaned(dump: Dump, preset: Preset, progress: Callable[[int], None]) -> Iterator[tuple[Post, Row]]:
    for position, post in enumerate(dump):
        text = unescaped(post.text or "")
        row = Row(post.id or str(position), post.source, text, script_of(text[:LONGEST_POST]))
        if post.problem:
            row.dropped = "unreadable"
        elif not text.strip():
            row.dropped = "empty"
        elif len(text) > LONGEST_POST:
            row.dropped = "too_long"
        else:
            row.cleaned = clean(without_guard(text), preset) or ""
            row.dropped = None if row.cleaned else "too_short"
        yield post, row
        progress(position + 1)


def _labelled(
    dump: Dump, settings: Settings, warn: Callable[[str], None], progress: Callable[[int], None]
) -> tuple[list[Row], str | None]:
    """The rows with their labels and the user's splits, and the column that gave the labels."""
    if settings.scores and settings.label_column:
        raise TameezError("Labels come from --scores or from --label-column. Give only one.")
    scores = read_scores(settings.scores) if settings.scores else {}
    labels = NamedColumn([settings.label_column] if settings.label_column else LABEL_NAMES, "--label-column")
    splits = NamedColumn([settings.split_column or ""], "--split-column")
    rows = []
    for post, row in _cleaned(dump, settings.preset, progress):
        rows.append(row)
        if post.problem:
            continue
        row.label = scores.get(key_of(row.original)) if scores else label_in(labels.cell(post), post.source)
        if settings.split_column:
            row.split = split_in(splits.cell(post), post.source)

    if settings.split_column and splits.found is None:
        raise TameezError(
            f"There is no column {settings.split_column!r}. Give --split-column one of: {splits.choices()}."
        )
    if scores:
        _check_keys(scores, rows, warn)
    else:
        _check_labels(labels, rows, settings.label_column)
    return rows, labels.found


def _check_keys(scores: dict[str, str], rows: Sequence[Row], warn: Callable[[str], None]) -> None:
    strays = len(scores.keys() - {key_of(row.original) for row in rows if row.label})
    if strays == len(scores):
        raise TameezError("No scored post is in the input. Give the dump that the sheet was made from.")
    if strays:
        warn(f"{strays:,} scored post(s) are not in the input. Give every dump that the sheet was made from.")


def _check_labels(labels: NamedColumn, rows: Sequence[Row], asked_for: str | None) -> None:
    if labels.found is None:
        cause = f"There is no column {asked_for!r}." if asked_for else "The posts have no labels."
        choice = f"give --label-column one of: {labels.choices()}; or " if labels.choices() else ""
        advice = f"{choice}write a sheet with --sheet, score it, and read it back with --scores."
        raise TameezError(f"{cause} {advice[0].upper()}{advice[1:]}")
    classes = {row.label for row in rows if row.label}
    if len(classes) > MAX_CLASSES:
        raise TameezError(
            f"Column {labels.found!r} has {len(classes):,} different values, and a corpus has {MAX_CLASSES} "
            f"classes at most. Give --label-column one of: {labels.choices()}."
        )
    # Many dumps have a `score` that counts votes.
    if not asked_for and "score" in labels.found.lower() and (strays := sorted(classes - set(SCORES))):
        source = next(row.source for row in rows if row.label == strays[0])
        raise TameezError(
            f"{source}: the score {quoted(strays[0])} is not 0, 1 or 2. Correct it, "
            f"or confirm that such values are classes with --label-column {labels.found!r}."
        )


def _merge_scores(rows: Sequence[Row]) -> None:
    for row in rows:
        if row.label not in (*SCORES, None):
            raise TameezError(
                f"--merge joins the scores 1 and 2, but {row.source} is labelled {row.label!r}. Leave it out."
            )
        row.label = "1" if row.label == "2" else row.label


def _require_rows(rows: Sequence[Row]) -> None:
    if not kept(rows):
        reasons = ", ".join(f"{count:,} {why}" for why, count in Counter(row.dropped for row in rows).items())
        raise TameezError(f"Every post was dropped ({reasons}). Check the columns and the --preset.")


def _split(rows: Sequence[Row], settings: Settings, warn: Callable[[str], None]) -> None:
    classes = sorted({str(row.label) for row in rows}, key=class_order)
    if len(classes) == 1:
        raise TameezError(f"Every post kept is labelled {classes[0]!r}. Add posts of another class.")
    for row, group in zip(rows, near_duplicate_groups([row.cleaned for row in rows]), strict=True):
        row.group = group
    if not settings.split_column:
        assign_splits(rows, settings.seed)
    if leaks := sum(len({row.split for row in group}) > 1 for group in groups_in(rows)):
        warn(
            f"{leaks:,} group(s) of near-duplicates lie in more than one of your splits, which flatters "
            "test scores. Leave out --split-column to keep them together."
        )
    for split in SPLITS:
        present = {row.label for row in rows if row.split == split}
        if absent := [label for label in classes if label not in present]:
            warn(f"The {split} split has no posts" + (f" labelled {listed(absent)}." if present else "."))
