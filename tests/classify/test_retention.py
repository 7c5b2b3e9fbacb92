import numpy as np
import pytest

from tameez.classify.model import ClassifierNetwork
from tameez.classify.training import ClassifierTask, RetainingTask, train_classifier
from tameez.corpora.datasets import AnnotatedPosts, Labelled
from tameez.runtime.classifier import Classifier
from tameez.text.spans import Span
from tameez.training import loop
from tameez.training.batching import padded


def having(table, word):
    return table["text"].str.contains(word).astype(float)


@pytest.fixture(scope="module")
def start(tmp_path_factory, classifier_recipe, toy_posts):
    """A model with every part, to which "moron" is a threat."""
    table = toy_posts.table.assign(
        threat=having(toy_posts.table, "moron"), insult=toy_posts.table["offensive"]
    )
    table["spans"] = [
        [Span(at, at + 5, "threat")] if (at := text.find("moron")) >= 0 else [] for text in table["text"]
    ]
    folder = tmp_path_factory.mktemp("start")
    recipe = classifier_recipe(ngram_share=0.3, thresholds={"threat": 0.37})
    train_classifier(folder, recipe, posts=AnnotatedPosts(table, ("threat", "offensive"), ("insult",)))
    return folder


def test_what_the_table_lacks_is_retained(tmp_path, monkeypatch, start, classifier_recipe, toy_posts):
    """The table has no threat, so only rehearsal shows the network one."""
    texts = toy_posts.table["text"].tolist()
    monkeypatch.setattr("tameez.classify.training.rehearsal_posts", lambda: (texts[100:], texts[:100]))
    table = toy_posts.table[having(toy_posts.table, "moron") == 0]
    posts = Labelled(table.assign(late=having(table, "late|early|slow|quick")), ("late", "offensive"))
    train_classifier(tmp_path, classifier_recipe(), posts=posts, start_from=start)

    old, new = Classifier(start), Classifier(tmp_path)
    assert list(new.thresholds) == ["threat", "offensive", "late"]
    assert new.folder.config.labels[0] == old.folder.config.labels[0]
    assert (new.folder.config.ngram_share, new.span_threshold) == (0.3, old.span_threshold)
    is_threat = np.array(["threat" in new.flags(new.scores(text)) for text in texts[:100]])
    assert (is_threat == ["moron" in text for text in texts[:100]]).mean() >= 0.95
    assert new.predict([["the", "moron", "bus"]])[0].word_scores[:, 0].argmax() == 1
    assert new.attributes("the idiot bus")["insult"] > new.attributes("the old bus")["insult"]


def test_labels_are_matched_by_name_and_not_by_position(start, classifier_recipe, toy_posts):
    old = ClassifierNetwork.load(start)
    posts = Labelled(toy_posts.table.assign(threat=having(toy_posts.table, "moron")), ("offensive", "threat"))
    new = RetainingTask(posts, classifier_recipe(), ClassifierNetwork.load(start)).network.eval()
    batch = padded(old.encode(["the idiot bus"]), "cpu")
    assert [label.name for label in new.config.labels] == ["threat", "offensive"]
    assert new(*batch).tolist() == old(*batch).tolist()


def test_drift_is_warned_of(start, classifier_recipe, toy_posts):
    task = RetainingTask(toy_posts, classifier_recipe(), ClassifierNetwork.load(start))
    task.network.config.labels = list(task.teacher.network.config.labels)
    task.network.head.bias.data[0] = -100
    with pytest.warns(UserWarning, match="threat .* the new one 0.* drifted"):
        task.teacher.check_retention(task.network, toy_posts.table["text"].tolist())


def test_wholly_other_labels_replace_the_models_own(tmp_path, tiny_classifier, classifier_recipe, toy_posts):
    with pytest.warns(UserWarning, match="abusive in place of the starting model's offensive"):
        recipe = classifier_recipe(schedule={"epochs": 1})
        train_classifier(tmp_path, recipe, posts=toy_posts.merged(), start_from=tiny_classifier)
    assert list(Classifier(tmp_path).thresholds) == ["abusive"]


def test_a_run_that_began_without_retention_goes_on_so(tmp_path, start, classifier_recipe, toy_posts):
    recipe = classifier_recipe(schedule={"epochs": 1})
    loop.train(ClassifierTask(toy_posts, recipe, ClassifierNetwork.load(start)), recipe.schedule, tmp_path)
    with pytest.warns(UserWarning, match="in place of the starting model's threat"):
        train_classifier(tmp_path, recipe, posts=toy_posts, start_from=start)
    assert list(Classifier(tmp_path).thresholds) == ["offensive"]
