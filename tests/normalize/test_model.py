import numpy as np
import pytest
import torch

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.storage import TrainableNormalizer
from tameez.normalize.training import NormalizerTask
from tameez.runtime.config import NormalizerConfig
from tameez.runtime.folder import ModelFolder
from tameez.runtime.normalizer import CIVIL, RUDE, Normalizer
from tameez.training.batching import padded

SHAPES = [
    {"cell": cell, "bidirectional": cell != "rnn", "attention": attention, "copy": False}
    for cell in ("rnn", "lstm", "gru")
    for attention in (False, True)
] + [{"cell": "gru", "attention": True, "copy": True}]
each_shape = pytest.mark.parametrize(
    "shape",
    SHAPES,
    ids=lambda shape: shape["cell"] + "-attention" * shape["attention"] + "-copy" * shape["copy"],
)
SENTENCES = ["tea", "the stupid zebra was late again today and the zebra is very slow", "my old phone"]


@pytest.fixture
def untrained(normalizer_recipe, toy_pairs, tiny_classifier):
    def build(shape):
        torch.manual_seed(0)
        recipe = normalizer_recipe(architecture=shape)
        return (
            NormalizerTask(recipe, toy_pairs, None, ClassifierNetwork.load(tiny_classifier)).eval().normalizer
        )

    return build


def closed(normalizer, sentence):
    return [
        *normalizer.tokenizer.encode(sentence, add_special_tokens=False).ids,
        normalizer.network.config.end_id,
    ]


@torch.no_grad()
def probabilities(network, sources, targets):
    """(batch, time, slots), each target given as the words so far."""
    ids, mask = padded(sources, "cpu")
    source, state = network.encode(ids, mask, torch.full((len(ids),), RUDE))
    return network.teacher_forced(torch.tensor(targets), torch.full((len(ids),), CIVIL), state, source)[
        0
    ].numpy()


@each_shape
def test_padding_changes_nothing(untrained, shape):
    normalizer = untrained(shape)
    sources, target = [closed(normalizer, each) for each in SENTENCES], closed(normalizer, "the old zebra")
    together = probabilities(normalizer.network, sources, [target] * 3)
    np.testing.assert_allclose(together.sum(-1), 1, atol=1e-5)
    for source, row in zip(sources, together, strict=True):
        alone = probabilities(normalizer.network, [source], [target])[0]
        np.testing.assert_allclose(row[:, : alone.shape[1]], alone, atol=1e-6)


@pytest.mark.parametrize(("shape", "quantise"), [*((shape, False) for shape in SHAPES), (SHAPES[-1], True)])
def test_torch_and_onnx_agree_on_unseen_lengths_and_beam_widths(untrained, tmp_path, shape, quantise):
    untrained(shape | {"embedding_size": 64, "hidden_size": 48}).save(tmp_path, quantise)
    normalizer = TrainableNormalizer.load(tmp_path)
    start, step = ModelFolder(tmp_path, NormalizerConfig).sessions("start", "step")
    targets = [closed(normalizer, each) for each in ("the stupid zebra", "tea was late")]
    for sentence in SENTENCES:
        source = closed(normalizer, sentence)
        expected = probabilities(normalizer.network, [source] * 2, targets)
        feed = {"ids": np.array([source]), "style": np.array([RUDE])}
        feed |= zip([each.name for each in start.get_outputs()], start.run(None, feed), strict=True)
        state = {name: feed[name].repeat(2, axis=0) for name in ("hidden", "weights", "pointer")}
        feed |= {"style": np.array([CIVIL]), "token": np.full(2, normalizer.network.config.start_id)}
        for at, following in enumerate(np.array(targets).T):
            got, *parts = step.run(None, {each.name: (feed | state)[each.name] for each in step.get_inputs()})
            np.testing.assert_allclose(got, expected[:, at], atol=5e-3 if quantise else 1e-5)
            state, feed["token"] = dict(zip(state, parts, strict=True)), following
    # The runtime feeds each graph just the inputs that this shape kept.
    assert all(each.log_probability < 0 for each in Normalizer(tmp_path).candidates(["old", "bus"], 60))


@pytest.mark.parametrize("word", ["zebra", "चाय"])
def test_a_word_never_seen_in_training_is_copied(tiny_normalizer, word):
    normalizer = TrainableNormalizer.load(tiny_normalizer)
    assert not set(closed(normalizer, word)[:1]) & set(normalizer.network.writable.tolist())
    best = Normalizer(tiny_normalizer).candidates(["the", "stupid", word, "was", "late"], 4)[0]
    assert best.pieces == ["the", word, "was", "late"]


def test_beam_search_reports_the_probability_that_torch_gives(tiny_normalizer):
    normalizer, sentence = TrainableNormalizer.load(tiny_normalizer), "my idiot team was slow today"
    candidates = Normalizer(tiny_normalizer).candidates(sentence.split(), 4)
    assert len(candidates) == 4
    writable = normalizer.network.writable.tolist()
    for pieces, log_probability in candidates:
        target = closed(normalizer, " ".join(pieces))
        steps = probabilities(normalizer.network, [closed(normalizer, sentence)], [target])[0]
        chosen = [steps[at, writable.index(token)] for at, token in enumerate(target)]
        assert log_probability == pytest.approx(np.log(chosen).sum(), abs=1e-3)


@each_shape
@torch.no_grad()
def test_the_loss_is_the_surprise_under_the_whole_distribution(untrained, shape):
    normalizer = untrained(shape)
    network = normalizer.network
    ids, mask = padded([closed(normalizer, each) for each in SENTENCES], "cpu")
    target, target_mask = padded([closed(normalizer, each) for each in reversed(SENTENCES)], "cpu")
    source, state = network.encode(ids, mask, torch.full((3,), RUDE))
    civil, slots = torch.full((3,), CIVIL), network.slots_of(target, ids, mask)
    picked = network.teacher_forced(target, civil, state, source)[0].gather(-1, slots.clamp(min=0)[..., None])
    expected = -picked[(target_mask > 0) & (slots >= 0)].log().mean()
    loss = network.reconstruction_loss(target, target_mask, civil, state, source)
    assert float(loss) == pytest.approx(float(expected), rel=1e-3)
