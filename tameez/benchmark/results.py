"""From runs to a benchmark's results.json, results.md, results.tex and results.png."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tameez.benchmark.latex import latex_tables
from tameez.benchmark.runs import FORMAT_VERSION, Run
from tameez.benchmark.tables import COLUMNS, markdown_table, tables_of
from tameez.metrics.intervals import Statistic, paired_test
from tameez.metrics.rewriting import j_signature


def summarised(runs: Sequence[Run], ours: str, statistic: Callable[[np.ndarray], Statistic]) -> list[dict]:
    """A row for each model: means and standard deviations over seeds, and a paired test against `ours`.

    `statistic` takes a model's numbers for each seed and post, and gives what the paired test compares.
    """
    by_model: dict[str, list[Run]] = {}
    for run in runs:
        by_model.setdefault(run.model, []).append(run)
    statistics = {
        model: statistic(np.array([run.by_post for run in seeds])) for model, seeds in by_model.items()
    }
    rows = []
    for model, seeds in by_model.items():
        names = [name for name in COLUMNS if all(name in run.figures for run in seeds)]
        values = {name: [run.figures[name] for run in seeds] for name in names}
        row: dict = {"model": model, "format_version": FORMAT_VERSION, "seeds": [run.seed for run in seeds]}
        row |= {name: float(np.mean(each)) for name, each in values.items()}
        row["spread"] = {name: float(np.std(each, ddof=1)) for name, each in values.items() if len(each) > 1}
        row |= {
            name: seeds[0].figures[name]
            for name in (
                "posts",
                "judges",
                "signatures",
                "missing",
                *(["intervals"] if len(seeds) == 1 else []),
            )
            if name in seeds[0].figures
        }
        if "j" in row:  # older runs have the judges, but no signature
            row["signatures"] = row["signatures"] | {"j": j_signature(row["judges"])}
        if "fit" in row:  # the bundled models may have changed between seeds
            row["fit_judges"] = sorted({run.figures["judges"]["fit"] for run in seeds})
        if ours in statistics and model != ours:
            test = paired_test(statistics[model], statistics[ours], len(seeds[0].by_post))
            row["paired_test"] = {"against": ours} | test
        rows.append(row)
    return rows


def write_results(folder: Path, rows: list[dict], headline: str, notes: Sequence[str] = ()) -> None:
    (folder / "results.json").write_text(json.dumps(rows, indent=1) + "\n", encoding="utf-8")
    (folder / "results.md").write_text(markdown_table(rows, notes), encoding="utf-8")
    (folder / "results.tex").write_text(latex_tables(tables_of(rows, notes)), encoding="utf-8")
    plotted = [headline, *(name for name in ("accuracy", "sta", "j") if name in rows[0])]
    labels = [row["model"] + (", saw test posts" if row.get("seen_posts") else "") for row in rows]
    figure = Figure(figsize=(3 + 3 * len(plotted), 1 + 0.35 * len(rows)), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(plotted), sharey=True), plotted, strict=True):
        spreads = [row["spread"].get(name, 0) for row in rows]
        axes.barh(labels, [row[name] for row in rows], xerr=spreads, color="#4878a8")
        axes.set_xlabel(COLUMNS[name].title)
        axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    figure.savefig(folder / "results.png", dpi=110)
