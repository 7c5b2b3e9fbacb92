import numpy as np
import pytest
import torch

from tameez.classify.capsules import route, squash
from tameez.classify.model import ClassifierNetwork
from tameez.errors import TameezError
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import ModelFolder
from tameez.training.batching import padded

KINDS = [{"head": head} for head in ("capsule", "pooled", "cnn", "lstm", "gru")]
KINDS.append({"head": "lstm", "word_vectors": "corpus"})
each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: "-".join(kind.values()))
# Shorter and longer than the export's example, and another number of rows.
TEXTS = ["tea", "the stupid bus was late again today and the road is very long and slow", "my old phone", ""]


@torch.no_grad()
def torch_logits(network, texts=TEXTS):
    return network(*padded(network.encode(texts), "cpu")).numpy()


def onnx_logits(folder, network, texts=TEXTS):
    ids, mask = padded(network.encode(texts), "cpu")
    (session,) = ModelFolder(folder, ClassifierConfig).sessions("classifier")
    return session.run(None, {"ids": ids.numpy(), "mask": mask.numpy()})[0]


@each_kind
def test_padding_changes_nothing(untrained, kind):
    network = untrained(**kind)
    alone = np.concatenate([torch_logits(network, [text]) for text in TEXTS])
    assert alone.std() > 1e-4
    np.testing.assert_allclose(torch_logits(network), alone, atol=1e-5)


@each_kind
@pytest.mark.parametrize("quantise", [False, True], ids=["float", "int8"])
def test_torch_and_onnx_agree_on_unseen_lengths_with_mixed_padding(untrained, tmp_path, kind, quantise):
    untrained(**kind, head_size=32).save(tmp_path, quantise)
    network = ClassifierNetwork.load(tmp_path)
    types = {weight.dtype.name for weight in ModelFolder(tmp_path, ClassifierConfig).weights().values()}
    assert ("int8" in types) == quantise
    for texts in (TEXTS, TEXTS[:1]):
        np.testing.assert_allclose(
            onnx_logits(tmp_path, network, texts),
            torch_logits(network, texts),
            atol=5e-3 if quantise else 1e-5,
        )


def test_int8_weights_load_back_into_torch_and_lose_no_more_when_saved_again(tiny_classifier, tmp_path):
    original = ClassifierNetwork.load(tiny_classifier)
    original.save(tmp_path / "once", quantise=True)
    loaded = ClassifierNetwork.load(tmp_path / "once")
    assert 0 < np.abs(torch_logits(loaded) - torch_logits(original)).max() < 0.1
    np.testing.assert_allclose(onnx_logits(tmp_path / "once", loaded), torch_logits(original), atol=0.1)
    loaded.save(tmp_path / "twice", quantise=True)
    np.testing.assert_allclose(
        torch_logits(ClassifierNetwork.load(tmp_path / "twice")), torch_logits(loaded), atol=1e-4
    )


@pytest.mark.parametrize(
    ("model_type", "shape"),
    [
        ("distilbert", {"hidden_dim": 64}),
        ("roberta", {"intermediate_size": 64}),
        ("electra", {"intermediate_size": 64, "embedding_size": 32}),
        ("mpnet", {"intermediate_size": 64}),
        ("albert", {"intermediate_size": 64, "embedding_size": 32, "num_hidden_layers": 2}),
    ],
)
def test_other_encoders_of_the_bert_family(untrained, tiny_encoder, tmp_path, model_type, shape):
    network = untrained(encoder=tiny_encoder(model_type, **shape), window=96)
    texts = [*TEXTS, "slow bus " * 60]  # longer than the encoder's 64 positions
    network.save(tmp_path)
    expected = np.concatenate([torch_logits(network, [text]) for text in texts])
    np.testing.assert_allclose(onnx_logits(tmp_path, network, texts), expected, atol=1e-4)
    np.testing.assert_allclose(torch_logits(ClassifierNetwork.load(tmp_path), texts), expected, atol=1e-4)


def test_a_folder_without_an_encoder_is_refused(untrained, tmp_path):
    with pytest.raises(TameezError, match="Cannot load the encoder"):
        untrained(encoder=str(tmp_path))


def test_squash_keeps_the_direction():
    assert squash(torch.tensor([3.0, 4.0])).tolist() == pytest.approx([0.6 * 25 / 26, 0.8 * 25 / 26])


def test_routing_sends_inputs_to_the_output_on_which_they_agree():
    agreeing, opposed = [[1.0, 0.0], [1.0, 0.0]], [[1.0, 0.0], [-1.0, 0.0]]
    totals = route(torch.tensor([[agreeing, opposed]]), 3)[0]
    assert totals[0, 0] > 1.4  # an even share would give 1
    assert totals[1].tolist() == [0, 0]
