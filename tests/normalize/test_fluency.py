import json

import pandas as pd
import pytest

from tameez.corpora.datasets import Pairs
from tameez.normalize.training import train_normalizer
from tameez.runtime.normalizer import Normalizer

NOUNS = "plan bus train match film song road shop phone team".split()
ADJECTIVES = "late early long short new old good slow quick".split()


@pytest.fixture(scope="module")
def continued(tmp_path_factory, normalizer_recipe, tiny_classifier, tiny_normalizer):
    """Taught a grammar, and a word that the first normalizer could not write."""
    rows = [
        (f"{article} {noun} is {adjective} idiot", f"{article} {noun} is {adjective} zebra")
        for article in ("the", "my", "our")
        for noun in NOUNS
        for adjective in ADJECTIVES
    ]
    splits = ["dev" if at % 13 == 0 else "train" for at in range(len(rows))]
    pairs = Pairs(pd.DataFrame(rows, columns=["text", "civil"]).assign(corpus="toy", split=splits))
    folder = tmp_path_factory.mktemp("continued")
    recipe = normalizer_recipe(fluency_rows=600, schedule={"epochs": 4})
    train_normalizer(folder, recipe, pairs=pairs, classifier=tiny_classifier, start_from=tiny_normalizer)
    return folder


def test_a_missing_word_is_found_where_it_is_missing(continued):
    normalizer = Normalizer(continued)
    whole = normalizer.breaks("my bus is slow zebra".split())
    broken = normalizer.breaks("my is slow zebra".split())
    assert broken.pop(1) > 2 * max(*broken, *whole)


def test_a_continued_normalizer_learns_to_write_new_words(continued, tiny_normalizer):
    sizes = [
        json.loads((each / "config.json").read_bytes())["writable_size"]
        for each in (tiny_normalizer, continued)
    ]
    assert sizes[0] < sizes[1]
    assert Normalizer(continued).candidates("the bus is late idiot".split(), 2)[0].pieces[-1] == "zebra"


def test_one_that_was_not_taught_finds_nothing_broken(tiny_normalizer):
    assert Normalizer(tiny_normalizer).breaks(["my", "is"]) == [0, 0, 0]
