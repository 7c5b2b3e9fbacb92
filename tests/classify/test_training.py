import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from tameez.classify.losses import masked_loss
from tameez.classify.model import ClassifierNetwork
from tameez.classify.training import ClassifierTask, train_classifier
from tameez.corpora.datasets import Labelled
from tameez.errors import TameezError
from tameez.runtime.classifier import Classifier
from tameez.training import folders, loop


def accuracy(folder, posts):
    classifier, test = Classifier(folder), posts.split("test")
    flagged = [posts.labels[0] in classifier.flags(classifier.scores(text)) for text in test["text"]]
    return np.mean(flagged == test[posts.labels[0]])


def test_bert_capsule_learns_and_records_what_made_it(tiny_classifier, toy_posts):
    assert accuracy(tiny_classifier, toy_posts) == 1
    made_from = json.loads((tiny_classifier / "config.json").read_bytes())["made_from"]
    assert (made_from["rows"], made_from["recipe"]["schedule"]["seed"]) == ({"toy": 240}, 1)
    assert made_from["dev"] == {"offensive": {"rows": 40, "macro_f1": 100}}


@pytest.mark.parametrize(
    "changes",
    [
        {"head": "pooled", "encoder_rate": 0.5},
        {"head": "cnn"},
        {"head": "lstm"},
        {"head": "gru"},
        {"head": "lstm", "word_vectors": "corpus", "embedding_rate": 10},
        {"head": "capsule", "schedule": {"precision": "bfloat16"}},
    ],
    ids=lambda changes: changes["head"],
)
def test_every_other_kind_learns(tmp_path, classifier_recipe, toy_posts, changes):
    train_classifier(tmp_path, classifier_recipe(**changes), posts=toy_posts)
    assert accuracy(tmp_path, toy_posts) >= 0.9


def test_a_recipe_can_fix_a_threshold(tmp_path, classifier_recipe, toy_posts):
    with pytest.raises(TameezError, match="Choose from: offensive"):
        train_classifier(tmp_path, classifier_recipe(thresholds={"hate": 0.3}), posts=toy_posts)
    recipe = classifier_recipe(thresholds={"offensive": 0.123}, schedule={"epochs": 1})
    train_classifier(tmp_path, recipe, posts=toy_posts)
    assert Classifier(tmp_path).thresholds == {"offensive": 0.123}


def test_a_masked_label_gives_no_gradient():
    logits = torch.zeros(2, 2, requires_grad=True)
    masked_loss(logits, torch.tensor([[1, torch.nan], [torch.nan, 0]])).backward()
    assert logits.grad.tolist() == [[-0.25, 0], [0, 0.25]]


def test_the_margin_loss_leaves_alone_what_is_past_its_margin():
    probabilities = torch.tensor([[0.95], [0.05], [0.5], [0.5]])
    losses = [
        masked_loss(row.logit()[None], torch.tensor([[gold]]), "margin")
        for row, gold in zip(probabilities, (1.0, 0.0, 1.0, 0.0), strict=True)
    ]
    assert losses == pytest.approx([0, 0, 0.16, 0.08])


def test_the_routing_rounds_are_stored_with_the_model(tmp_path, classifier_recipe, toy_posts):
    train_classifier(tmp_path, classifier_recipe(routing_rounds=1, loss="margin"), posts=toy_posts)
    assert ClassifierNetwork.load(tmp_path).head.rounds == 1
    classifier = Classifier(tmp_path)
    assert [classifier.flags(classifier.scores(text)) for text in ("old bus", "stupid bus")] == [
        [],
        ["offensive"],
    ]


def test_a_label_masked_in_a_whole_batch_leaves_its_output_alone(classifier_recipe, toy_posts):
    posts = Labelled(toy_posts.table.assign(threat=np.nan), ("offensive", "threat"))
    task = ClassifierTask(posts, classifier_recipe())
    task(np.arange(8))["total"].backward()
    assert (task.network.head.bias.grad != 0).tolist() == [True, False]


def test_an_interrupted_run_ends_with_the_same_files(
    tmp_path, monkeypatch, classifier_recipe, toy_posts, tiny_classifier
):
    forward, steps = ClassifierTask.forward, iter(range(99))

    def stopping(task, rows):
        if next(steps) == 3:
            raise KeyboardInterrupt
        return forward(task, rows)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ClassifierTask, "forward", stopping)
        patch.setattr(loop, "CHECKPOINT_SECONDS", -1)
        train_classifier(tmp_path, classifier_recipe(), posts=toy_posts)
    with pytest.raises(TameezError, match="other data"):
        train_classifier(tmp_path, classifier_recipe(), posts=replace(toy_posts, table=toy_posts.table[:-1]))
    train_classifier(tmp_path, classifier_recipe(), posts=toy_posts)
    assert (tmp_path / "config.json").read_bytes() == (tiny_classifier / "config.json").read_bytes()


def test_starting_from_the_bundled_model_keeps_what_it_knows(
    tmp_path, monkeypatch, classifier_recipe, toy_posts, tiny_classifier
):
    monkeypatch.setattr(folders, "BUNDLED", tmp_path / "bundled")
    ClassifierNetwork.load(tiny_classifier).save(tmp_path / "bundled/classifier", quantise=True)
    recipe = classifier_recipe(encoder="unused", schedule={"epochs": 1, "learning_rate": 1e-9})
    train_classifier(tmp_path / "model", recipe, posts=toy_posts, start_from="bundled")
    assert accuracy(tmp_path / "model", toy_posts) == 1


def test_starting_from_a_model_with_other_labels(tmp_path, classifier_recipe, toy_posts, tiny_classifier):
    table = toy_posts.table.assign(bus=toy_posts.table["text"].str.contains("bus").astype(float))
    posts = Labelled(table, ("offensive", "bus"))
    train_classifier(tmp_path, classifier_recipe(), posts=posts, start_from=tiny_classifier)
    assert list(Classifier(tmp_path).thresholds) == ["offensive", "bus"]
    assert accuracy(tmp_path, posts) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:12], "Too few rows to train on"),
        (lambda table: table.assign(offensive=1.0), "Only one class"),
        (lambda table: table.assign(offensive=(table.index == 5).astype(float)), "Too few rows of one class"),
        (lambda table: table.assign(offensive=table["offensive"] * 2), "1, 0 and NaN"),
        (lambda table: table[table["split"] != "dev"], "no dev rows"),
    ],
)
def test_unfit_data_is_refused_before_anything_is_written(
    tmp_path, classifier_recipe, toy_posts, change, message
):
    with pytest.raises(TameezError, match=message):
        train_classifier(
            tmp_path / "model", classifier_recipe(), posts=replace(toy_posts, table=change(toy_posts.table))
        )
    assert not (tmp_path / "model").exists()


def test_start_share_draws_the_weights_back_to_the_first_model(
    tmp_path, tiny_classifier, classifier_recipe, toy_posts
):
    def weights(share):
        recipe = classifier_recipe(start_share=share, schedule={"epochs": 1})
        train_classifier(tmp_path / str(share), recipe, posts=toy_posts, start_from=tiny_classifier)
        return ClassifierNetwork.load(tmp_path / str(share)).embeddings.weight

    first, trained = ClassifierNetwork.load(tiny_classifier).embeddings.weight, weights(0)
    assert not torch.allclose(first, trained)
    assert torch.allclose(weights(0.25), 0.25 * first + 0.75 * trained, atol=1e-6)
