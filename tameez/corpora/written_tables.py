"""The model-written tables, whose files are inside the package."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from tameez.corpora.templates import filled, filled_pairs

_FOLDER = Path(__file__).with_name("written")


def written_table(file: str) -> pd.DataFrame:
    table = pd.read_csv(_FOLDER / file, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    return table.rename(columns={"rude": "text"})


def _templates(language: str) -> pd.DataFrame:
    templates, fillers = (written_table(f"{name}-{language}.tsv") for name in ("templates", "fillers"))
    return filled(templates, fillers, times=12, in_hindi=language == "hi")


def _rewrite_templates() -> pd.DataFrame:
    return filled_pairs(written_table("rewrite-templates.tsv"), times=8)


WRITTEN_TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "written-contrasts": partial(written_table, "contrasts.tsv"),
    "written-rewrites": partial(written_table, "rewrites.tsv"),
    "written-rewrite-templates": _rewrite_templates,
    "written-templates-en": partial(_templates, "en"),
    "written-templates-hi": partial(_templates, "hi"),
    "behaviours": partial(written_table, "behaviours.tsv"),
}
