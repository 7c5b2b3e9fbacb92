"""Train the bundled models from the public corpora, and put them into the package.

    python scripts/rebuild_bundled.py

It takes about 75 minutes on one core that has bfloat16. Run it again after a stop, and it goes on.
Set TAMEEZ_CORPORA to use a local copy of the corpora.
"""

import argparse
from pathlib import Path

from tameez import ClassifierRecipe, NormalizerRecipe, read_recipe, train_classifier, train_normalizer
from tameez.corpora.made_pairs import pair_mixture
from tameez.corpora.mixture import labelled_mixture
from tameez.corpora.splits import PublicCorpora
from tameez.runtime.folder import CONFIG, copy_model

ROOT = Path(__file__).parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=Path, default=ROOT / "runs", help="for checkpoints and logs")
    parser.add_argument("--into", type=Path, default=ROOT / "tameez" / "bundled")
    arguments = parser.parse_args()
    classifier, normalizer = arguments.runs / "classifier", arguments.runs / "normalizer"
    corpora = PublicCorpora()

    if not (classifier / CONFIG).exists():
        recipe = read_recipe(ROOT / "recipes" / "bundled-classifier.toml", ClassifierRecipe)
        train_classifier(classifier, recipe, posts=labelled_mixture(recipe.schedule.rows_per_epoch, corpora))
    if not (normalizer / CONFIG).exists():
        recipe = read_recipe(ROOT / "recipes" / "bundled-normalizer.toml", NormalizerRecipe)
        pairs = pair_mixture(recipe.schedule.rows_per_epoch, corpora)
        train_normalizer(normalizer, recipe, pairs=pairs, classifier=classifier)
    for folder in (classifier, normalizer):
        copy_model(folder, arguments.into / folder.name)


if __name__ == "__main__":
    main()
