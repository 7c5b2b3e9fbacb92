"""Measure what 300 corrections gain on a corpus that the classifier has not seen, and cost on others.

    python -m scripts.measure_corrections [--split dev] [--classifier DIR]

A run over cm-politics' train split gives a review sheet, whose `offensive` column is filled in from the
publisher's labels. Set TAMEEZ_CORPORA to use a local copy of the corpora.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from scripts.markdown_tables import print_table
from tameez import Detoxifier
from tameez.classify.corrections import correct_classifier
from tameez.cli.main import app
from tameez.cli.train_comparison import say_comparisons
from tameez.corpora.public import public_labelled
from tameez.corpora.split_names import Split
from tameez.corpora.splits import PublicCorpora
from tameez.metrics.comparison import compare_flags
from tameez.review.keys import post_digest

CORPUS, LABEL = "cm-politics", "offensive"
OTHERS = ("uli-en", "uli-hi", "olid", "edos", "macd-hi")
RUN_POSTS, SHEET_ROWS = 1000, 300


class SeparateCorpora(PublicCorpora):
    """Each corpus's own splits, without reading every other one for texts that they share."""

    def shared_tables(self) -> list[str]:
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--classifier", type=Path, help="the starting model, by default the bundled one")
    parser.add_argument("--sample", type=int, default=400, help="posts from each of the other corpora")
    arguments = parser.parse_args()
    corpora, old = SeparateCorpora(), Detoxifier(arguments.classifier)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = public_labelled(CORPUS, corpora, ("train",)).table.sample(RUN_POSTS, random_state=0)
        sheet = filled_sheet(old, run, folder)
        held_out = correct_classifier(folder / "model", sheet, start_from=arguments.classifier or "bundled")
        say_comparisons(held_out, "macro-F1", "the sheet's rows, each held out in turn")
        new = Detoxifier(folder / "model")
        print(f"First stage kept: {new.describe()['first_stage']}")
        print_table(
            ["corpus", "label", "posts", "macro-F1 before", "after", "change (95%)"],
            figures(old, new, corpora, arguments.split, arguments.sample),
        )


def filled_sheet(detoxifier: Detoxifier, posts: pd.DataFrame, folder: Path) -> Path:
    results, path = folder / "results.jsonl", folder / "sheet.xlsx"
    records = (result.to_dict() for result in detoxifier.classify_many(posts["text"]))
    results.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    options = ["-o", folder / "report.html", "--sheet", path, "--sheet-rows", SHEET_ROWS]
    app(["report", *map(str, [results, *options])], standalone_mode=False)

    gold = dict(zip(posts["text"].map(post_digest), posts[LABEL], strict=True))
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook.worksheets[0].iter_rows()
    for row in rows:
        cells = {column.value: cell for column, cell in zip(header, row, strict=True)}
        cells[LABEL].value = int(gold[str(cells["tameez_key"].value).split("-")[1]])
    workbook.save(path)
    return path


def figures(
    old: Detoxifier, new: Detoxifier, corpora: PublicCorpora, split: Split, sample: int
) -> Iterator[list[object]]:
    """A label that the model lacks is compared with any flag."""
    for name in (CORPUS, *OTHERS):
        data = public_labelled(name, corpora, (split,))
        posts = data.table if name == CORPUS else data.table.sample(frac=1, random_state=0).head(sample)
        flags = [[result.flags for result in model.classify_many(posts["text"])] for model in (old, new)]
        for label in data.labels:
            known = posts[label].notna().to_numpy()
            before, after = (
                np.array([label in each if label in old.labels else bool(each) for each in found])[known]
                for found in flags
            )
            each = compare_flags(label, posts[label].to_numpy()[known] == 1, before, after)
            low, high = each.interval
            change = f"{each.new - each.old:+.1f} ({low:+.1f} to {high:+.1f})"
            yield [name, label, each.rows, each.old, each.new, change]


if __name__ == "__main__":
    main()
