"""Turning a publisher's own columns into labels of 1, 0 and NaN (masked)."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Rule(NamedTuple):
    """Two pandas expressions. A row that meets neither is masked."""

    positive: str | None = None
    negative: str | None = None


def apply_rules(rules: dict[str, Rule], rows: pd.DataFrame) -> pd.DataFrame:
    table = rows[["text"]].assign(**dict.fromkeys(rules, np.nan))
    for label, rule in rules.items():
        for value, expression in ((0.0, rule.negative), (1.0, rule.positive)):
            if expression:
                table.loc[rows.query(expression, engine="python").index, label] = value
    return table.dropna(subset=list(rules), how="all").reset_index(drop=True)
