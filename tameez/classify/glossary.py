"""The model-written glossary: what Hindi and Hinglish words mean in English."""

import csv
from pathlib import Path

import pandas as pd

from tameez.text.romanise import romanise

GLOSSARY = Path(__file__).with_name("glossary.tsv")


def hindi_glossary() -> dict[str, str]:
    """Folded words in both scripts, the commonest first."""
    table = pd.read_csv(GLOSSARY, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    listed = dict(table[["word", "english"]].to_numpy())
    glossary = dict(listed)
    for word, english in listed.items():
        glossary.setdefault(romanise(word), english)
    return glossary
