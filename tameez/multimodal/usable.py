"""Labelled memes made ready to train or test on."""

import warnings
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from tameez.corpora.memes.dataset import Memes
from tameez.multimodal.images import image_bytes, image_problem
from tameez.multimodal.ocr.reader import Ocr, Reader


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the rows whose image is damaged or too large."""
    problems = rows["image"].map(image_problem).dropna()
    if len(problems):
        warnings.warn(
            f"Left out {len(problems):,} meme(s) whose image cannot be read, such as "
            f"{rows['image'][problems.index[0]]}: {problems.iloc[0]}.",
            stacklevel=2,
        )
    return rows.drop(problems.index).reset_index(drop=True)


def usable(memes: Memes, ocr: Ocr | None) -> Memes:
    """The readable memes, each with a text: what `ocr` reads, where the corpus gives none."""
    table = readable(memes.table).astype({"text": object})
    reader = Reader(ocr) if ocr else None
    unread = table.index[table["text"].isna()]
    for row in tqdm(unread, "Reading images", disable=None if ocr and len(unread) else True, leave=False):
        table.loc[row, "text"] = reader.read(image_bytes(table["image"][row])).text if reader else ""
    return replace(memes, table=table)
