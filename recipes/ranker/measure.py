"""Plot a ranker's precision against its yield on dev, and score it against people's marks, as a test only.

python -m recipes.ranker.measure --people FOLDER

FOLDER holds the human evaluation of TextDetox 2024: a folder for each system, with English.tsv and Hindi.tsv.
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from recipes.ranker.examples import examples
from recipes.ranker.fitting import probabilities
from tameez.runtime.ranker import Ranker

NAMES = {"english": "English", "hindi": "Hinglish and Hindi"}


def plot(ranker: Ranker, into: Path) -> None:
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    curve = pd.read_csv(ranker.folder.path / "dev.csv").query("rewritten >= 10")
    for language, points in curve.groupby("language"):
        (line,) = axes.plot(100 * points["yield"], 100 * points["precision"], label=NAMES[str(language)])
        chosen = points[points["threshold"] == ranker.threshold]
        axes.plot(100 * chosen["yield"], 100 * chosen["precision"], "o", color=line.get_color())
    axes.set(
        xlabel="yield (%)",
        ylabel="precision (%)",
        title=f"Dev posts; dots at the threshold, {ranker.threshold}",
    )
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(into, dpi=110)


def against_people(ranker: Ranker, arguments: argparse.Namespace) -> None:
    """A rewrite is fit if people found it as fluent as the post, the same in meaning, and less toxic."""
    for language in ("English", "Hindi"):
        table = pd.concat(
            pd.read_csv(path, sep="\t") for path in sorted(arguments.people.glob(f"*/{language}.tsv"))
        )
        table = table.dropna(subset=["toxic_sentence", "neutral_sentence"]).reset_index(drop=True)
        table = table.assign(
            post=table["toxic_sentence"],
            wording=table["neutral_sentence"].str.strip(),
            start=0,
            proposer="",
            log_likelihood=0,
        )
        table = examples(
            table.assign(end=table["post"].str.len()), arguments.classifier, arguments.normalizer
        )
        fit = (table[["fluency_score", "content_score", "toxic_pairwise_score"]] > 0.5).all(axis=1)
        scores = pd.Series(probabilities(ranker, table), table.index)
        taken = table["is_verified"] & (scores >= ranker.threshold)
        print(
            f"{language}: {len(table)} rewrites, {fit.mean():.0%} fit. AUC {roc_auc_score(fit, scores):.3f}. "
            f"{taken.mean():.0%} are accepted, and {fit[taken].mean():.0%} of those are fit."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("ranker", "classifier", "normalizer", "people"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--plot", type=Path, default=Path("docs/ranker.png"))
    arguments = parser.parse_args()
    ranker = Ranker(arguments.ranker)
    plot(ranker, arguments.plot)
    if arguments.people:
        against_people(ranker, arguments)


if __name__ == "__main__":
    main()
