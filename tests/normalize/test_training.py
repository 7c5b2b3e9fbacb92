import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from tameez.classify.model import ClassifierNetwork
from tameez.classify.training import ClassifierTask
from tameez.corpora.datasets import Labelled
from tameez.errors import TameezError
from tameez.normalize.examples import Encoding
from tameez.normalize.training import NormalizerTask, train_normalizer
from tameez.pipeline.detoxifier import Detoxifier
from tameez.runtime.normalizer import CIVIL, RUDE
from tameez.training import loop

CYCLE = {"forward", "backward", "transferred", "back_transferred"}
pytestmark = pytest.mark.filterwarnings("ignore:The normalizer has collapsed")


def dev(folder):
    return json.loads((folder / "config.json").read_bytes())["made_from"]["dev"]


@pytest.fixture
def train(tmp_path, normalizer_recipe, tiny_classifier):
    def run(changes, **data):
        train_normalizer(
            tmp_path / "model", normalizer_recipe(**changes), **{"classifier": tiny_classifier} | data
        )
        return tmp_path / "model"

    return run


def test_what_pairs_teach_runs_in_detox(tiny_classifier, tiny_normalizer, logged):
    assert dev(tiny_normalizer)["score"] > 0.9
    assert {name for name in logged(tiny_normalizer) if "loss/" in name} == {"loss/pairs", "loss/total"}
    result = Detoxifier(tiny_classifier, tiny_normalizer).detox("The stupid bus was late again")
    assert (result.status, result.output) == ("rewritten", "The bus was late again")


def test_with_no_pairs_the_classifiers_loss_makes_outputs_civil(train, toy_posts, logged):
    folder = train({"losses": {"transferred": 3, "denoising": 0}, "schedule": {"epochs": 8}}, posts=toy_posts)
    curves = logged(folder)
    assert {name for name in curves if "loss/" in name} == {f"loss/{name}" for name in (*CYCLE, "total")}
    assert (min(curves["loss/forward"]), min(curves["loss/transferred"])) == (1, 16)
    assert dev(folder)["civil"] > 0.8
    assert dev(folder)["chrf"] > 0.3


def test_labelled_posts_alone_teach_a_normalizer_that_detox_can_use(
    train, toy_posts, tiny_classifier, logged
):
    folder = train({"cycle_share": 0.2}, posts=toy_posts)
    assert dev(folder)["civil"] > 0.9 and dev(folder)["chrf"] > 0.8
    curves = logged(folder)
    assert 0 < len(curves["loss/backward"]) < len(curves["loss/denoising"]) / 3
    result = Detoxifier(tiny_classifier, folder).detox("The stupid bus was late again")
    assert result.output == "The bus was late again"


def test_mixed_training_weighs_each_loss_and_leaves_the_classifier_unchanged(
    tmp_path, normalizer_recipe, toy_pairs, toy_posts, tiny_classifier, logged
):
    weights = {
        "pairs": 2,
        "forward": 0.5,
        "backward": 0.25,
        "transferred": 3,
        "back_transferred": 4,
        "denoising": 1.5,
    }
    schedule = {"epochs": 1, "batch_size": 64}
    recipe = normalizer_recipe(losses=weights, cycle_from_epoch=1, cycle_share=1, schedule=schedule)
    task = NormalizerTask(recipe, toy_pairs, toy_posts, ClassifierNetwork.load(tiny_classifier))
    loop.train(task, recipe.schedule, tmp_path)
    curves = logged(tmp_path)
    assert (len(curves["loss/pairs"]), len(curves["loss/backward"])) == (3, 4)
    for step, total in curves["loss/total"].items():
        parts = [weight * curves[f"loss/{name}"].get(step, 0) for name, weight in weights.items()]
        assert total == pytest.approx(sum(parts), rel=1e-4)
    torch.testing.assert_close(
        task.classifier.state_dict(), ClassifierNetwork.load(tiny_classifier).state_dict(), rtol=0, atol=0
    )


def test_cycle_training_runs_in_bfloat16(train, toy_posts, logged):
    schedule = {"epochs": 1, "batch_size": 64, "precision": "bfloat16"}
    changes = {"cycle_from_epoch": 1, "cycle_share": 1, "schedule": schedule}
    assert np.isfinite(list(logged(train(changes, posts=toy_posts))["loss/back_transferred"].values())).all()


def test_collapse_into_copying_is_reported(train, toy_posts):
    losses = {"backward": 0, "transferred": 0, "back_transferred": 0, "denoising": 0}
    with pytest.warns(UserWarning, match=r"copies \d+% of dev posts unchanged"):
        train({"losses": losses, "schedule": {"epochs": 3}}, posts=toy_posts)


def test_collapse_into_a_stock_phrase_is_reported(train, toy_pairs):
    pairs = replace(toy_pairs, table=toy_pairs.table.assign(civil="very good"))
    with pytest.warns(UserWarning, match="one same output"):
        train({"schedule": {"epochs": 2}}, pairs=pairs)


def test_starting_from_a_model_keeps_what_it_knows(train, toy_pairs, tiny_normalizer):
    changes = {"architecture": {"cell": "lstm"}, "schedule": {"epochs": 1, "learning_rate": 1e-9}}
    assert dev(train(changes, pairs=toy_pairs, start_from=tiny_normalizer)) == dev(tiny_normalizer)


def test_starting_from_a_model_of_another_vocabulary_is_refused(
    train, tmp_path, classifier_recipe, toy_pairs, toy_posts, tiny_normalizer
):
    ClassifierTask(toy_posts, classifier_recipe(head="cnn", word_vectors="corpus")).network.save(
        tmp_path / "other"
    )
    with pytest.raises(TameezError, match="another vocabulary"):
        train({}, pairs=toy_pairs, start_from=tiny_normalizer, classifier=tmp_path / "other")


def test_mistakes_are_refused_before_anything_is_written(train, tmp_path, toy_pairs, toy_posts):
    swapped = toy_pairs.table.rename(columns={"text": "civil", "civil": "text"})
    for changes, data, message in [
        ({}, {}, "nothing to train on"),
        ({}, {"pairs": toy_posts}, "load_pairs"),
        ({}, {"pairs": replace(toy_pairs, table=toy_pairs.table[:10])}, "Too few rows"),
        ({}, {"pairs": replace(toy_pairs, table=swapped)}, "No usable rows"),
        ({}, {"posts": replace(toy_posts, table=toy_posts.table.assign(offensive=0.0))}, "Only one class"),
        ({"losses": dict.fromkeys([*CYCLE, "denoising"], 0)}, {"posts": toy_posts}, "weight 0"),
    ]:
        with pytest.raises(TameezError, match=message):
            train(changes, **data)
    assert not (tmp_path / "model").exists()


def test_the_civil_side_is_cleared_of_profanity_that_its_labels_missed(tiny_classifier):
    tokenizer = ClassifierNetwork.load(tiny_classifier).tokenizer
    table = pd.DataFrame(
        {"text": ["old bus", "idiot bus", "moron"], "hate": [0, 0, 1], "corpus": "a", "split": "train"}
    )
    examples = Encoding(tokenizer, 3, 48).posts(Labelled(table, ("hate",)), "train")
    assert [tokenizer.decode(row) for row in examples.sources] == ["old bus", "moron"]
    assert examples.styles == [CIVIL, RUDE]
