"""The model-written tables, beside the public ones."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from recipes.generators.templates import filled, filled_pairs
from tameez.corpora.splits import PublicCorpora, with_keys
from tameez.corpora.tables import TABLES

DATA = Path(__file__).with_name("data")
SETTINGS = Path(__file__).with_name("settings")


def written_table(file: str) -> pd.DataFrame:
    table = pd.read_csv(DATA / file, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    return table.rename(columns={"rude": "text"})


def _templates(language: str, kind: str = "templates", times: int = 12) -> pd.DataFrame:
    templates, fillers = (written_table(f"{name}-{language}.tsv") for name in (kind, "fillers"))
    return filled(templates, fillers, times, in_hindi=language == "hi")


def _rewrite_templates() -> pd.DataFrame:
    return filled_pairs(written_table("rewrite-templates.tsv"), times=8)


WRITTEN_TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "written-contrasts": partial(written_table, "contrasts.tsv"),
    "written-rewrites": partial(written_table, "rewrites.tsv"),
    "written-rewrite-templates": _rewrite_templates,
    "written-templates-en": partial(_templates, "en"),
    "written-templates-hi": partial(_templates, "hi"),
    "written-statements-hi": partial(_templates, "hi", "statements", 2),
    "behaviours": partial(written_table, "behaviours.tsv"),
}


class TrainingCorpora(PublicCorpora):
    """Every table, public or model-written, with the dev and test texts of each held out of all."""

    def shared_tables(self) -> list[str]:
        return [*TABLES, *WRITTEN_TABLES]

    def read(self, name: str) -> pd.DataFrame:
        if name not in WRITTEN_TABLES:
            return super().read(name)
        # Model-written rows come in look-alike sets, so no dev split is carved from them: it would flatter.
        return with_keys(WRITTEN_TABLES[name](), usual_split="train")
