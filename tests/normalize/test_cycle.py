import pytest
import torch

from tameez.classify.training import ClassifierTask
from tameez.normalize.cycle import Transfer, cycle_losses, rudeness
from tameez.normalize.recipe import LossWeights
from tameez.normalize.training import NormalizerTask
from tameez.training.batching import padded

KINDS = [{"head": head} for head in ("capsule", "pooled", "cnn", "lstm", "gru")]
KINDS.append({"head": "lstm", "word_vectors": "corpus"})


@pytest.fixture
def coupled(classifier_recipe, normalizer_recipe, toy_posts):
    def build(kind, copy=True):
        torch.manual_seed(0)
        classifier = ClassifierTask(toy_posts, classifier_recipe(**kind)).network
        return NormalizerTask(
            normalizer_recipe(architecture={"copy": copy}), None, toy_posts, classifier
        ).train()

    return build


def losses_of(task, weights):
    ids, mask = padded(task.posts.sources[:6], "cpu")
    return cycle_losses(
        task.network, task.classifier, ids, mask, torch.tensor(task.posts.styles[:6]), weights
    )


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: "-".join(kind.values()))
@pytest.mark.parametrize(("loss", "copy"), [("transferred", False), ("back_transferred", True)])
def test_the_classifiers_loss_alone_reaches_encoder_and_decoder(coupled, kind, loss, copy):
    task = coupled(kind, copy)
    only = {"forward": 0, "backward": 0, "transferred": 0, "back_transferred": 0} | {loss: 1}
    losses = losses_of(task, LossWeights(**only))
    assert list(losses) == [loss]
    losses[loss].backward()
    assert [name for name, weight in task.network.named_parameters() if not weight.grad.any()] == []
    assert all(weight.grad is None for weight in task.classifier.parameters())
    assert not task.classifier.training


def test_the_classifier_reads_the_chosen_tokens_as_it_reads_text(coupled):
    task = coupled(KINDS[0])
    classifier, writable = task.classifier, task.network.writable
    ids, mask = padded(task.posts.sources[:6], "cpu")
    probabilities = torch.rand(*ids.shape, len(writable) + ids.shape[1]).softmax(-1)
    vectors = Transfer(ids, mask, probabilities, ids).vectors(classifier.embeddings, writable)
    opened = [[classifier.config.opening_id, *row] for row in task.posts.sources[:6]]
    torch.testing.assert_close(rudeness(classifier, vectors, mask), classifier(*padded(opened, "cpu"))[:, 0])


@pytest.mark.parametrize("head", ["capsule", "lstm", "gru"])
def test_no_gradient_passes_through_a_recurrent_layer_in_eval_mode(coupled, head):
    """cuDNN refuses that, though a CPU does not."""
    task, modes = coupled({"head": head}), []
    for name, layer in task.named_modules():
        if isinstance(layer, torch.nn.RNNBase):
            layer.register_forward_hook(
                lambda layer, _, output, name=name: modes.append(
                    (name, layer.training, output[0].requires_grad)
                )
            )
    losses_of(task, LossWeights())
    assert any(name.startswith("classifier") and has_gradient for name, _, has_gradient in modes)
    assert all(is_training for _, is_training, has_gradient in modes if has_gradient)
