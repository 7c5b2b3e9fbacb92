import shutil

import pytest

from tameez import Detoxifier, TameezError
from tameez.classify.distilling import add_first_stage
from tameez.classify.training import train_classifier
from tameez.runtime.classifier import IN_FLOATS
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import ModelFolder
from tameez.training.recipes import Schedule

SCHEDULE = Schedule(epochs=12, patience=12, batch_size=16, learning_rate=1e-2, precision="float32")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, classifier_recipe, toy_posts):
    folder = tmp_path_factory.mktemp("staged")
    train_classifier(folder, classifier_recipe(ngram_share=0.3, quantise=True), posts=toy_posts)
    add_first_stage(folder, toy_posts.table[["corpus", "split", "text"]], SCHEDULE)
    return folder


def test_it_clears_harmless_posts_and_leaves_the_rest_to_the_full_model(folder, toy_posts):
    test = toy_posts.split("test")
    quick, full = (
        list(Detoxifier(folder, first_stage=on).classify_many(test["text"])) for on in (True, False)
    )
    assert [bool(each.flags) for each in full] == (test["offensive"] == 1).tolist()
    is_cleared = [each != other for each, other in zip(quick, full, strict=True)]
    assert [each.flags for each in quick] == [each.flags for each in full]
    assert sum(is_cleared) >= 0.5 * (test["offensive"] == 0).sum()


def test_a_lower_threshold_turns_it_off(folder):
    assert Detoxifier(folder, thresholds={"offensive": 0.99}).describe()["first_stage"]
    assert not Detoxifier(folder, thresholds={"offensive": 0.01}).describe()["first_stage"]


def test_the_graph_for_a_gpu_scores_as_the_int8_one(folder):
    feed = {"ids": [[2, 9, 11, 14, 40, 3]], "mask": [[1] * 6]}
    int8, floats = ModelFolder(folder, ClassifierConfig).sessions("classifier", IN_FLOATS)
    assert floats.run(None, feed)[0] == pytest.approx(int8.run(None, feed)[0], abs=0.1)
    assert b"QuantizeMatMul" not in (folder / f"{IN_FLOATS}.onnx").read_bytes()


def test_it_needs_the_ngram_model(tmp_path, tiny_classifier, toy_posts):
    shutil.copytree(tiny_classifier, tmp_path / "plain")
    with pytest.raises(TameezError, match="ngram_share"):
        add_first_stage(tmp_path / "plain", toy_posts.table)
