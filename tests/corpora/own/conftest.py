import random
import string

import pandas as pd
import pytest


@pytest.fixture
def texts():
    """Sixty texts, no two alike."""
    letters = random.Random(0)
    return [
        " ".join("".join(letters.choices(string.ascii_lowercase, k=5)) for _ in range(6)) for _ in range(60)
    ]


@pytest.fixture
def table(tmp_path):
    """Save columns as a file. A shorter column is repeated to the first one's length."""

    def save(columns, name="mine.csv", **options):
        rows = len(next(iter(columns.values())))
        frame = pd.DataFrame({key: (list(cells) * rows)[:rows] for key, cells in columns.items()})
        path = tmp_path / name
        writers = {
            ".xlsx": lambda: frame.to_excel(path, index=False),
            ".parquet": lambda: frame.to_parquet(path),
            ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        }
        writers.get(path.suffix, lambda: frame.to_csv(path, **{"index": False} | options))()
        return path

    return save
