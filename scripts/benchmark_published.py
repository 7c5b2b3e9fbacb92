"""Score tameez beside three published systems on ParaDetox's 671 test sentences, and fill the docs' table.

    python -m scripts.benchmark_published FOLDER

FOLDER holds NAME.txt for each file named below, which is results/NAME/results_en.txt in
github.com/s-nlp/multilingual_detox at f165fa462e7bd4ab00d923059d16c99ea69794e5. Their lines are aligned.
"""

import argparse
import json
import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from scripts import benchmark_tables
from tameez.benchmark.api import benchmark_normalizers
from tameez.corpora.datasets import Pairs
from tameez.pipeline.detoxifier import Detoxifier

INPUTS, REFERENCES = "copypaste", "human-refs"
SYSTEMS = {
    "bart-base-detox": "bart-base-detox",
    "mbart-translate-train": "translate-train_yandex-full_bilingual-mbart",
    "backtranslate-yandex": "backtranslate-yandex",
}
RESULTS = benchmark_tables.ROOT / "benchmarks/normalizers-paradetox-671"


def run(folder: Path, results: Path, similarity_judge: str | None = None) -> None:
    def lines(name: str) -> list[str]:
        return [line.strip() for line in (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines()]

    texts = lines(INPUTS)
    table = pd.DataFrame(
        {"corpus": "paradetox-671", "split": "test", "text": texts, "civil": lines(REFERENCES)}
    )
    systems: dict[str, Iterable[str | None]] = {
        "tameez": (result.output for result in Detoxifier().detox_many(texts)),  # first, so p is against it
        **{row: lines(name) for row, name in SYSTEMS.items()},
    }
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{row}.jsonl") for row in systems]
        for file, outputs in zip(files, systems.values(), strict=True):
            records = ({"text": text, "output": output} for text, output in zip(texts, outputs, strict=True))
            file.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        shutil.rmtree(results / "runs", ignore_errors=True)  # every row's fit depends on the bundled models
        benchmark_normalizers(
            Pairs(table),
            results,
            outputs=files,
            normalizers="bundled",
            given_only=True,
            similarity_judge=similarity_judge,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tameez").setLevel(logging.INFO)
    run(parser.parse_args().folder, RESULTS)
    benchmark_tables.main()
    print((RESULTS / "results.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
