"""Labelled memes from a corpus's name or a folder, with fixed splits that share no image or text."""

import hashlib
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tameez.corpora.memes.dataset import Memes
from tameez.corpora.memes.layouts import read_layout
from tameez.corpora.own.table import text_in
from tameez.corpora.sources import local_folder
from tameez.corpora.split_names import SPLITS, Split, check_splits
from tameez.errors import TameezError
from tameez.text.fingerprint import fingerprint

PUBLIC = ("memotion", "harm-c", "multioff")
_DEV_SHARE = 0.1  # of the training split, where there is no dev split


def load_memes(
    source: str | Path,
    *,
    harmless: str | None = None,
    corpora: Path | None = None,
    splits: Sequence[Split] = SPLITS,
) -> Memes:
    """`source` is a folder, or a public corpus's name to look for in `corpora`.

    `harmless` is the class that is no abuse, where there is a folder for each class.
    """
    check_splits(splits)
    folder = _folder_of(source, corpora)
    rows, classes, test_share = read_layout(folder, harmless)
    rows = rows.assign(sha256=rows["image"].map(_sha256), label=rows["label"].map(classes.index))
    if (missing := rows["sha256"].isna()).any():
        warnings.warn(
            f"{source}: left out {missing.sum():,} meme(s) whose image cannot be found, "
            f"such as {rows['image'][missing].iloc[0]}.",
            stacklevel=2,
        )
    rows = rows[~missing].copy()
    rows["text"] = rows["text"].map(lambda cell: None if cell is None else text_in(cell))
    if rows["split"].isna().all():
        rows["split"] = "train"
        _carve(rows, "test", test_share)
    if "dev" not in set(rows["split"]):
        _carve(rows, "dev", _DEV_SHARE)
    rows = _without_leaks(rows)
    rows = rows[rows["split"].isin(splits)].reset_index(drop=True)
    if rows.empty:
        raise TameezError(f"{source} has no usable {' or '.join(splits)} memes. Choose other data.")
    return Memes(rows.assign(corpus=folder.resolve().name, image=rows["image"].map(str)), classes)


def _folder_of(source: str | Path, corpora: Path | None) -> Path:
    """A Path is always a folder, and so is "./memotion"."""
    if isinstance(source, str) and source in PUBLIC:
        root = local_folder(corpora) or Path()
        if not (root / source).is_dir():
            raise TameezError(
                f"There is no folder {root / source}, and tameez does not download memes. Get the corpus "
                "from its authors and give its folder; docs/memes-training.md shows the layout."
            )
        return root / source
    if not str(source) or not Path(source).is_dir():
        raise TameezError(
            f"There is no folder {str(source)!r}. Give a folder of memes, or one of: {', '.join(PUBLIC)}."
        )
    return Path(source)


def _sha256(path: Path) -> str | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


def _carve(rows: pd.DataFrame, split: str, share: float) -> None:
    """Move a share of each class out of training. Checksums shuffle alike on every machine."""
    for _, of_class in rows[rows["split"] == "train"].groupby("label"):
        drawn = of_class.sort_values("sha256", kind="stable").index[: round(share * len(of_class))]
        rows.loc[drawn, "split"] = split


def _without_leaks(rows: pd.DataFrame) -> pd.DataFrame:
    """A meme whose image or text is also in a later split stays only there."""
    texts = rows["text"].fillna("").map(fingerprint)
    leaks = pd.Series(False, rows.index)
    for split, later in (("train", ["dev", "test"]), ("dev", ["test"])):
        held_out = rows["split"].isin(later)
        same_text = texts.isin(texts[held_out]) & (texts != "")
        leaks |= (rows["split"] == split) & (same_text | rows["sha256"].isin(rows["sha256"][held_out]))
    return rows[~leaks]
