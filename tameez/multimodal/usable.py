"""Labelled memes made ready to train or test on."""

import warnings
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from tameez.corpora.memes.dataset import Memes
from tameez.multimodal.images import flaw_in, image_bytes
from tameez.multimodal.ocr.reader import Ocr, Reader


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the rows whose image is damaged or too large."""
    flaws = rows["image"].map(flaw_in).dropna()
    if len(flaws):
        warnings.warn(
            f"Left out {len(flaws):,} meme(s) whose image cannot be read, such as "
            f"{rows['image'][flaws.index[0]]}: {flaws.iloc[0]}.",
            stacklevel=2,
        )
    return rows.drop(flaws.index).reset_index(drop=True)


def usable(memes: Memes, ocr: Ocr | None) -> Memes:
    """The readable memes, each with a text: what `ocr` reads, where the corpus gives none."""
    table = readable(memes.table).astype({"text": object})
    reader = Reader(ocr) if ocr else None
    unread = table.index[table["text"].isna()]
    for row in tqdm(unread, "Reading images", disable=None if ocr and len(unread) else True, leave=False):
        table.loc[row, "text"] = reader.read(image_bytes(table["image"][row])).text if reader else ""
    return replace(memes, table=table)
