"""Train the Bi-GRU normalizer on rude texts with civil rewrites, and try it.

python scripts/train_normalizer.py pairs.csv my-normalizer    # or paradetox
"""

import argparse
import sys

from tameez import (
    Architecture,
    Detoxifier,
    NormalizerRecipe,
    Schedule,
    TameezError,
    load_pairs,
    train_normalizer,
)

RECIPE = NormalizerRecipe(
    # The paper's baselines: cell="lstm", or "rnn" with bidirectional=False; copy=False; attention=False.
    architecture=Architecture(cell="gru", attention=True, copy=True),
    schedule=Schedule(seed=1, batch_size=32, learning_rate=3e-3),
)


def main(data: str, folder: str) -> None:
    pairs = load_pairs(data)  # text_column and civil_column settle any doubt
    # With under a few thousand pairs, start_from="bundled" gives a much better model.
    train_normalizer(folder, RECIPE, pairs=pairs)  # a second call goes on from the checkpoint

    unseen = pairs.split("dev")["text"].drop_duplicates().head(5)
    for result in Detoxifier(normalizer=folder).detox_many(unseen):
        print(result.status, repr(result.text), "->", repr(result.output))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="a table of rude texts and their rewrites, or a public corpus")
    parser.add_argument("folder", help="a new folder for the model")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        main(**vars(parser.parse_args()))
    except TameezError as error:
        parser.exit(1, f"Error: {error}\n")
