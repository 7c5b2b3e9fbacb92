import pytest
import torch

from tameez.classify.training import ClassifierTask


@pytest.fixture
def untrained(toy_posts, classifier_recipe):
    """Build a network from changes to the quick recipe."""

    def build(**changes):
        torch.manual_seed(0)
        return ClassifierTask(toy_posts, classifier_recipe(**changes)).network.eval()

    return build
