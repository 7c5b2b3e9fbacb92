"""Fill the tables of the benchmark pages from the results in benchmarks/.

    python -m scripts.benchmark_tables

A table stands between `<!--table:NAME-->` and `<!--end-->`. The columns and rows of each are chosen here.
"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tameez.benchmark.tables import cell, title
from tameez.metrics.rewriting import comparable
from tameez.text import lexicon

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "docs/benchmarks.md", ROOT / "docs/memes-benchmarks.md"]
BLOCK = re.compile(r"(<!--table:([\w-]+)-->\n).*?(<!--end-->)", re.DOTALL)

# As Kumar et al. report them. Their Bi-LSTM is on GloVe, and their BLEU is our self-BLEU.
PAPERS_ACCURACY = {
    "Bi-LSTM on corpus-trained vectors": 67.92,
    "BERT": 72.16,
    "BERT + CNN": 72.81,
    "BERT + LSTM": 77.29,
    "BERT + GRU": 79.63,
    "BERT-Capsule": 83.37,
}
PAPERS_BLEU = {
    "RNN": 39.26,
    "RNN + attention": 47.16,
    "Bi-LSTM": 42.18,
    "Bi-LSTM + attention": 51.79,
    "Bi-GRU": 43.71,
    "Bi-GRU + attention": 54.17,
}


class View(NamedTuple):
    columns: Sequence[str]
    rows: str = ""  # a pattern that the rows' names must hold
    paper: Mapping[str, float] | None = None


FLAGS = ("accuracy", "macro_f1", "p")
UNPAIRED = "normalizers-paradetox-unpaired"
VIEWS = {
    "classifiers-uli": View(FLAGS, paper=PAPERS_ACCURACY),
    "normalizers-paradetox": View(("self_bleu", "j", "p"), "^[^,]*$", PAPERS_BLEU),
    "normalizers-paradetox-671": View(("bleu", "j", "fit", "answered", "p")),
    UNPAIRED: View(("bleu", "j", "copied", "p")),
    "normalizers-uli": View(("self_bleu", "sta", "sim"), "^(copy|delete|Bi-GRU)"),
    "memes-multioff": View(FLAGS, "^(?!majority|.*corpus's)"),
    "memes-harm-c": View(FLAGS, "^(?!majority)"),
    "memes-harm-c-minilm": View(FLAGS, "^ours"),
    "memes-memotion-sample": View(FLAGS, "^(?!majority)"),
}
SEARCH, SAMPLES = "-search", f"{UNPAIRED}-samples"
OCR = "ocr-multioff"
OCR_COLUMNS = {"word_f1": "word F1", "seconds": "seconds an image", "skipped": "skipped"}


def table(name: str) -> str:
    if name == SAMPLES:
        return _samples()
    file = ROOT / "benchmarks" / name.removesuffix(SEARCH) / "results.json"
    if not file.exists():
        return "Not measured yet.\n"
    rows = json.loads(file.read_bytes())
    if name == OCR:
        body = [[row["engine"], *(str(row[key]) for key in OCR_COLUMNS)] for row in rows]
        return _grid(["engine", *OCR_COLUMNS.values()], body)
    if name.endswith(SEARCH):
        return _search({row["model"]: row["search"] for row in rows if "search" in row})
    view = VIEWS[name]
    header, body = ["model", *map(title, view.columns), *(["paper"] if view.paper else [])], []
    for row in rows:
        if re.search(view.rows, row["model"]):
            figures = [cell(row, column).replace(" ± ", "±") for column in view.columns]
            paper = [str(view.paper.get(row["model"], ""))] if view.paper else []
            body.append([row["model"], *figures, *paper])
    return _grid(header, body)


def filled(page: str) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}\n{table(block[2])}\n{block[3]}", page)


def _search(searches: Mapping[str, dict]) -> str:
    """Each trial's dev AUC, with the chosen one in bold."""

    def figure(search: dict, trial: str) -> str:
        text = f"{search['dev_auc'][trial]:.1f}" if trial in search["dev_auc"] else ""
        return f"**{text}**" if trial == search["chosen"] else text

    trials = dict.fromkeys(trial for search in searches.values() for trial in search["dev_auc"])
    body = [[trial, *(figure(search, trial) for search in searches.values())] for trial in trials]
    return _grid(["trial", *searches], body)


def _samples() -> str:
    """With rude words cut to a letter."""
    lines = (ROOT / "benchmarks" / UNPAIRED / "samples.jsonl").read_text(encoding="utf-8").splitlines()

    def shortened(text: str) -> str:
        return " ".join(
            f"{word[0]}…" if word in lexicon.terms() else word for word in comparable(text).split()
        )

    body = [[shortened(sample[side]) for side in ("text", "output")] for sample in map(json.loads, lines)]
    return _grid(["post", "output"], body, "---|")


def _grid(header: Sequence[str], body: Sequence[Sequence[str]], alignment: str = "--:|") -> str:
    top, *lines = (f"| {' | '.join(cells)} |\n" for cells in [header, *body])
    return "".join([top, f"|---|{alignment * (len(header) - 1)}\n", *lines])


def main() -> None:
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
