"""Print the model card's figures for other classifiers, as Markdown.

python -m scripts.measure_peers

It needs the `train` extra, and downloads Detoxify's weights.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import profanity_check

from recipes.attributes import teacher_scores
from scripts.markdown_tables import print_table
from tameez.benchmark.bag_of_ngrams import fitted_bag_of_ngrams
from tameez.corpora.public import public_labelled
from tameez.corpora.splits import PublicCorpora
from tameez.metrics.classification import macro_f1

ROWS = [
    ("uli-en", "offensive"),
    ("uli-en", "sexist"),
    ("uli-hi", "offensive"),
    ("uli-hi", "sexist"),
    ("olid", "offensive"),
    ("edos", "sexist"),
    ("hatexplain", "hate"),
    ("hatecheck", "hate"),
]
TRAINED_ON = {"hatecheck": "dynahate"}  # it has no training split
detoxify = cache(lambda texts: teacher_scores(list(texts)))


def figures(corpora: PublicCorpora) -> Iterator[list[object]]:
    for name, label in ROWS:
        test = public_labelled(name, corpora, ("test",)).table
        train = public_labelled(TRAINED_ON.get(name, name), corpora, ("train",)).table.dropna(subset=label)
        texts, known = test["text"].tolist(), test[label].notna().to_numpy()
        scores = detoxify(tuple(texts))
        flags = [
            scores["toxic"] >= 0.5,
            scores["identity_hate"] >= 0.5,
            profanity_check.predict(texts),
            fitted_bag_of_ngrams(train.assign(abusive=train[label])).predict(texts),
        ]
        gold, found = test[label].to_numpy()[known] == 1, [np.asarray(each)[known] for each in flags]
        if name == "hatecheck":
            yield [f"{name}, {label}", "accuracy", *(100 * float((gold == each).mean()) for each in found)]
        else:
            yield [f"{name}, {label}", "macro-F1", *(macro_f1(gold, each) for each in found)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--corpora", type=Path, metavar="DIR")
    peers = ["Detoxify, toxic", "Detoxify, identity hate", "alt-profanity-check", "TF-IDF"]
    print_table(["test set, flag", "measure", *peers], figures(PublicCorpora(parser.parse_args().corpora)))


if __name__ == "__main__":
    main()
