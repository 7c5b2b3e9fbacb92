from pathlib import Path

import numpy as np
import pytest

from tameez.classify.recipe import ClassifierRecipe
from tameez.errors import TameezError
from tameez.normalize.recipe import NormalizerRecipe
from tameez.training.batching import epoch_batches
from tameez.training.recipes import Schedule, checked, read_recipe


def test_a_section_keeps_the_defaults_of_its_own_recipe(tmp_path):
    (tmp_path / "r.toml").write_text("[schedule]\r\nseed = 7\r\n", encoding="utf-8-sig")
    schedule = read_recipe(tmp_path / "r.toml", NormalizerRecipe).schedule
    assert (schedule.seed, schedule.learning_rate) == (7, 3e-3)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (ClassifierRecipe, "haed = 'cnn'", "unknown field `haed`"),
        (ClassifierRecipe, "head = 'tree'", "'tree'"),
        (ClassifierRecipe, "head = cnn", "line 1"),
        (ClassifierRecipe, "schedule = 3", "schedule"),
        (ClassifierRecipe, "[schedule]\nepochs = 0", "schedule.epochs"),
        (ClassifierRecipe, "head = 'pooled'\nword_vectors = 'corpus'", "another head"),
        (NormalizerRecipe, "[architecture]\nattention = false", "copy = false"),
        (NormalizerRecipe, "[architecture]\ndropout = 2", "architecture.dropout"),
        (NormalizerRecipe, "[losses]\nforward = -1", "losses.forward"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, kind, text, message):
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    with pytest.raises(TameezError, match=message):
        read_recipe(tmp_path / "r.toml", kind)


def test_a_missing_recipe(tmp_path):
    with pytest.raises(TameezError, match="Cannot read the recipe"):
        read_recipe(tmp_path / "r.toml", ClassifierRecipe)


def test_a_recipe_built_in_python_is_checked_too():
    with pytest.raises(TameezError, match="batch_size"):
        checked(ClassifierRecipe(schedule=Schedule(batch_size=0)))
    loose = ClassifierRecipe(encoder=Path("bert"), schedule=Schedule(seed=np.int64(3)))
    assert checked(loose) == ClassifierRecipe(encoder="bert", schedule=Schedule(seed=3))


@pytest.mark.parametrize(
    ("name", "kind"), [("classifier", ClassifierRecipe), ("normalizer", NormalizerRecipe)]
)
def test_the_bundled_recipes_are_valid(name, kind):
    assert read_recipe(Path(__file__).parents[2] / f"recipes/settings/{name}.toml", kind).quantise


@pytest.mark.parametrize(("rows", "epochs", "steps"), [(80, None, 40), (3200, None, 100), (80, 2, 3)])
def test_a_small_table_is_repeated_unless_epochs_are_set(rows, epochs, steps):
    schedule = Schedule(epochs=epochs).fitted(["mine"] * rows, epochs=3, fewest_steps=40)
    assert schedule.epochs == (epochs or 3)
    assert len(epoch_batches(["mine"] * rows, [1] * rows, schedule, 0)) == steps
