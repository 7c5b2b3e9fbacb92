"""Each layout's files, read into rows of `image`, `text`, `label` (a class's name) and `split`."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tameez.corpora.own.classes import is_harmless_name
from tameez.corpora.prepare.cells import label_in, split_in
from tameez.dumps.columns import listed, quoted
from tameez.dumps.readers.images import images_in
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

_SPLIT_FILES = {"train": ("train",), "dev": ("dev", "val"), "test": ("test",)}


class Layout(NamedTuple):
    rows: pd.DataFrame  # `split` is missing where the corpus has none
    classes: tuple[str, ...]  # the harmless one first
    test_share: float = 0.1


def read_layout(folder: Path, harmless: str | None) -> Layout:
    """Tell the layout by the files in `folder`."""
    lines = [file for split in _SPLIT_FILES if (file := _lines_of(folder, split))]
    read: Callable[[Path], Layout]
    if (folder / "labels.csv").is_file() and (folder / "images").is_dir():
        read = _memotion
    elif (folder / "Testing_meme_dataset.csv").is_file():
        read = _multioff
    elif lines:
        read = _harm_c if "labels" in next(iter(Dump(lines[0], text_column="1"))).fields else _hateful_memes
    else:
        return _class_folders(folder, harmless)
    if harmless:
        raise TameezError(f"{folder} has a layout with fixed classes. Leave --harmless out.")
    return read(folder)


def _memotion(folder: Path) -> Layout:
    grades = ("not_offensive", "slight", "very_offensive", "hateful_offensive")
    rows = [
        (folder / "images" / name, corrected or raw or "", _known(grade, grades, source), None)
        for source, name, corrected, raw, grade in _records(
            folder / "labels.csv", "image_name", "text_corrected", "text_ocr", "offensive"
        )
    ]
    return Layout(_table(rows), grades, test_share=0.2)


def _multioff(folder: Path) -> Layout:
    names = {"non-offensiv": "not_offensive", "offensive": "offensive"}
    rows = [
        (folder / "images" / name, text or "", names[_known(label, list(names), source)], split)
        for split, part in (("train", "Training"), ("dev", "Validation"), ("test", "Testing"))
        for source, name, text, label in _records(
            folder / f"{part}_meme_dataset.csv", "image_name", "sentence", "label"
        )
    ]
    return Layout(_table(rows), tuple(names.values()))


def _harm_c(folder: Path) -> Layout:
    """The binary task, in which both grades of harm are one class."""
    grades = ("not harmful", "somewhat harmful", "very harmful")
    rows = []
    for split, part in (("train", "train"), ("dev", "val"), ("test", "test")):
        for source, name, text, labels in _records(folder / f"{part}.jsonl", "image", "text", "labels"):
            grade = _known(labels[0] if isinstance(labels, list) and labels else labels, grades, source)
            label = "not_harmful" if grade == grades[0] else "harmful"
            rows.append((folder / "images" / str(name), text or "", label, split))
    return Layout(_table(rows), ("not_harmful", "harmful"))


def _hateful_memes(folder: Path) -> Layout:
    classes, rows = ("not_hateful", "hateful"), []
    for split in _SPLIT_FILES:
        if file := _lines_of(folder, split):
            rows += [
                (folder / str(name), text, classes[int(_known(label, ("0", "1"), source))], split)
                for source, name, text, label in _records(file, "img", optional=("text", "label"))
                if label is not None
            ]
    if not rows:
        raise TameezError(f"No meme in {folder} has a label. Give each record a 'label' of 0 or 1.")
    table = _table(rows)
    if "test" not in set(table["split"]):  # the challenge kept its test labels back
        table["split"] = table["split"].replace("dev", "test")
    return Layout(table, classes)


def _class_folders(folder: Path, harmless: str | None) -> Layout:
    """CLASS/image, or SPLIT/CLASS/image."""
    rows = []
    for image in images_in(folder, warnings.warn):
        parts = list(image.relative_to(folder).parts[:-1])
        split = _split_named(parts[0]) if parts else None
        if len(parts) <= bool(split):
            raise TameezError(
                f"{image} is in no class's folder. Sort the memes into a folder for each class, "
                "or use a layout that docs/memes-training.md lists."
            )
        rows.append((image, None, parts[bool(split)], split))
    table = _table(rows)
    if table["split"].isna().any() and table["split"].notna().any():
        raise TameezError(f"{folder} has folders of splits beside folders of classes. Keep to one kind.")
    names = sorted(set(table["label"]))
    if len(names) < 2:
        raise TameezError(f"{folder} needs a folder of images for each of two or more classes.")
    guessed = [name for name in names if is_harmless_name(name) or name == "0"]
    chosen = [name for name in names if name.casefold() == harmless.casefold()] if harmless else guessed
    if len(chosen) != 1:
        raise TameezError(f"Which class is no abuse? Give --harmless one of: {listed(names)}.")
    return Layout(table, (*chosen, *(name for name in names if name not in chosen)))


def _lines_of(folder: Path, split: str) -> Path | None:
    endings = ("", "_seen", "_unseen")
    files = (folder / f"{name}{ending}.jsonl" for name in _SPLIT_FILES[split] for ending in endings)
    return next(filter(Path.is_file, files), None)


def _split_named(name: str) -> str | None:
    try:
        return split_in(name, name)
    except TameezError:
        return None


def _records(file: Path, *names: str, optional: Sequence[str] = ()) -> list[list[Any]]:
    """For each record, where it stands and then the fields named."""
    records = []
    for post in Dump(file, text_column="1", warn=warnings.warn):
        missing = [name for name in names if name not in post.fields]
        if post.problem or missing:
            cause = post.problem or f"it has no {missing[0]!r}"
            raise TameezError(f"{post.source} cannot be read: {cause}. Mend it, or take it out.")
        records.append([post.source, *(post.fields.get(name) for name in (*names, *optional))])
    return records


def _known(cell: Any, names: Sequence[str], source: str) -> str:
    label = label_in(cell, source)
    if label is None or label not in names:
        raise TameezError(f"{source}: unknown label {quoted(cell)}. Give one of: {listed(names)}.")
    return label


def _table(rows: Sequence[tuple]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["image", "text", "label", "split"], dtype=object)
