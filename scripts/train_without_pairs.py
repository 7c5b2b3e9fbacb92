"""The paper's whole method, on labelled posts alone: a classifier, then a normalizer coupled to it.

python scripts/train_without_pairs.py posts.csv my-models    # or a public corpus's name, such as uli-en
"""

import argparse
import sys
from pathlib import Path

from tameez import (
    Detoxifier,
    LossWeights,
    NormalizerRecipe,
    TameezError,
    load_posts,
    train_classifier,
    train_normalizer,
)

RECIPE = NormalizerRecipe(
    losses=LossWeights(
        forward=1.0,  # say a post again in its own style
        backward=1.0,  # get it back from the other style
        transferred=1.0,  # the classifier must find the other style
        back_transferred=1.0,  # and the first style, once the post is brought back
        denoising=1.0,  # learn from pseudo-pairs; the paper has no such loss, but without it ours only copies
    ),
)


def main(data: str, folder: Path) -> None:
    posts = load_posts(data).merged()  # one label, the paper's "Hate"
    classifier, normalizer = folder / "classifier", folder / "normalizer"
    train_classifier(classifier, posts=posts)
    train_normalizer(normalizer, RECIPE, posts=posts, classifier=classifier)

    unseen = posts.split("dev").query("abusive == 1")["text"].head(5)
    for result in Detoxifier(classifier, normalizer).detox_many(unseen):
        print(result.status, repr(result.text), "->", repr(result.output))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="a table of texts and labels, a prepared folder or a public corpus")
    parser.add_argument("folder", type=Path, help="a new folder for the two models")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        main(**vars(parser.parse_args()))
    except TameezError as error:
        parser.exit(1, f"Error: {error}\n")
