"""Train the bundled models from the public corpora, and put them into the package.

    python -m recipes.rebuild [classifier] [normalizer] [rewriter] [ranker]

With no name it makes all four. Run it again after a stop, and it goes on.
Set TAMEEZ_CORPORA to use a local copy of the corpora.
"""

import argparse
import logging
from pathlib import Path

from recipes.classifier import rebuild_classifier
from recipes.normalizer import rebuild_normalizer
from recipes.ranker import fit
from recipes.rewriter import rebuild_rewriter
from recipes.tables import TrainingCorpora

ROOT = Path(__file__).parent.parent
MODELS = ("classifier", "normalizer", "rewriter", "ranker")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs", help="for checkpoints and logs")
    parser.add_argument("--into", type=Path, default=ROOT / "tameez" / "bundled")
    arguments = parser.parse_args()
    if not (wanted := set(arguments.models or MODELS)) <= set(MODELS):
        parser.error(f"choose from: {', '.join(MODELS)}")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tameez").setLevel(logging.INFO)

    corpora = TrainingCorpora()
    classifier, normalizer, rewriter, ranker = (arguments.into / name for name in MODELS)
    if "classifier" in wanted:
        rebuild_classifier(arguments.runs, corpora, classifier)
    if "normalizer" in wanted:
        rebuild_normalizer(arguments.runs, corpora, classifier, normalizer)
    if "rewriter" in wanted:
        rebuild_rewriter(arguments.runs, corpora, classifier, rewriter)
    if "ranker" in wanted:
        fit(classifier, normalizer, ranker, corpora)


if __name__ == "__main__":
    main()
