from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.numpy import load_file
from safetensors.torch import save_file

from tameez import MemeJudge, TameezError, evaluate_memes, train_memes
from tameez.classify.encoders import pretrained_encoder
from tameez.classify.model import ClassifierNetwork
from tameez.multimodal.config import ImageInput, TextInput
from tameez.multimodal.inputs import keyword_vector, lemmas, pixels
from tameez.multimodal.learning.tasks import MemeTask
from tameez.multimodal.learning.training import fitted
from tameez.multimodal.models import image_encoder
from tameez.multimodal.models.building import new_network
from tameez.multimodal.models.constantin import STOP_WORDS
from tameez.multimodal.models.image_encoder import ImageEncoder
from tameez.multimodal.models.recipes import VGG_16
from tameez.multimodal.models.text_encoder import TextEncoder
from tameez.multimodal.trained import MemeModel
from tameez.runtime.glosses import Glosses

BRIEF = {"epochs": 2}


def accuracy_by_kind(task, memes):
    """On the red, the rude and the harmless memes of the test split."""
    rows = memes.split("test")
    kinds = rows["image"].str.extract(r"(\d+)\.png")[0].astype(int).mod(4).clip(upper=2)
    right = rows["label"] == task.probabilities("test").argmax(1)
    return right.groupby(kinds).mean().tolist()


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("capsule", {}),
        ("oriol", {"keywords": ["stupid", "idiot", "moron"], "schedule": {"epochs": 40, "patience": 40}}),
        ("constantin", {"schedule": {"epochs": 12, "patience": 12}}),
    ],
)
def test_each_family_needs_and_learns_both_inputs(tmp_path, recipe, toy_memes, family, changes):
    task = fitted(tmp_path, recipe(family, **changes), toy_memes)
    assert min(accuracy_by_kind(task, toy_memes)) > 0.8

    # From cached features in padded batches, and from the saved graph one at a time.
    task.network.save(tmp_path)
    model, rows = MemeModel(tmp_path), toy_memes.split("test")
    saved = [model.probabilities(row.text, Image.open(row.image)) for row in rows.itertuples()]
    assert np.allclose(saved, task.probabilities("test"), atol=1e-3)
    for text in ("", "very " * 300):
        assert model.probabilities(text, Image.new("RGB", (5, 9))).sum() == pytest.approx(1)


@pytest.mark.parametrize("family", ["capsule", "oriol", "constantin"])
@pytest.mark.parametrize("inputs", ["text", "image"])
def test_one_input_alone(tmp_path, recipe, toy_memes, toy_folder, family, inputs):
    train_memes(tmp_path, recipe(family, inputs=inputs, schedule={"epochs": 1}), memes=toy_memes)
    judge, red, blue = MemeJudge(tmp_path), toy_folder / "test0.png", toy_folder / "test2.png"
    first = judge.classify(red, text="stupid plan").scores
    assert (judge.classify(blue, text="stupid plan").scores == first) == (inputs == "text")
    assert (judge.classify(red, text="good film song").scores == first) == (inputs == "image")
    assert judge.classify(red, text="").reason == ("empty" if inputs == "text" else None)


def test_more_than_two_classes(tmp_path, recipe, toy_memes):
    is_red = toy_memes.table["image"].str.extract(r"(\d+)\.png")[0].astype(int) % 4 == 0
    memes = type(toy_memes)(
        toy_memes.table.assign(label=toy_memes.table["label"] + is_red), ("ok", "rude", "red")
    )
    train_memes(tmp_path, recipe("capsule"), memes=memes)
    figures = evaluate_memes(memes, MemeJudge(tmp_path)).figures
    assert list(figures["classes"]) == ["ok", "rude", "red"] and figures["macro_f1"] > 85


def test_ours_starts_from_the_text_classifier(recipe, toy_memes, tiny_classifier):
    ours, theirs = (
        new_network(recipe("capsule"), toy_memes),
        load_file(tiny_classifier / "weights.safetensors"),
    )
    assert np.array_equal(ours.head.words.primary.weight.detach(), theirs["head.primary.weight"])
    table = ours.text.model.get_input_embeddings().weight
    assert np.array_equal(table, theirs["encoder.embeddings.word_embeddings.weight"])


def test_ours_keeps_the_glosses_of_the_text_classifier(tmp_path, recipe, toy_memes, tiny_classifier):
    start = ClassifierNetwork.load(tiny_classifier)
    start.glosses = Glosses({"bewakoof": "stupid"})
    start.save(tmp_path / "start")
    in_hindi = toy_memes.table["text"].str.replace("stupid", "bewakoof")
    assert in_hindi.str.contains("bewakoof").any()
    settings = recipe("capsule", start_from=str(tmp_path / "start"), inputs="text", schedule={"epochs": 1})
    memes = replace(toy_memes, table=toy_memes.table.assign(text=in_hindi))
    train_memes(tmp_path / "hindi", settings, memes=memes)
    train_memes(tmp_path / "english", settings, memes=toy_memes)
    hindi, english = (load_file(tmp_path / name / "weights.safetensors") for name in ("hindi", "english"))
    assert all(np.array_equal(hindi[name], english[name]) for name in hindi)

    model, image = MemeModel(tmp_path / "hindi"), Image.new("RGB", (1, 1))
    glossed, meant, other = (
        model.probabilities(f"{word} plan", image) for word in ("Bewakoof", "stupid", "bekaar")
    )
    assert np.array_equal(glossed, meant) and not np.array_equal(glossed, other)


def test_frozen_features_are_worked_out_once(tmp_path, recipe, toy_memes, fresh_cache, monkeypatch):
    tuned = recipe("oriol", unfreeze_at=0, schedule={"epochs": 1})
    fitted(tmp_path / "tuned", tuned, toy_memes)
    for encoder in (ImageEncoder, TextEncoder):
        base = encoder.base
        monkeypatch.setattr(encoder, "base", lambda *a, base=base: base(*a) if len(a[1]) == 1 else 1 / 0)
    fitted(tmp_path / "again", recipe("oriol", unfreeze_at=1, schedule=BRIEF), toy_memes)
    fitted(tmp_path / "frozen", recipe("oriol", schedule={"epochs": 1, "seed": 2}), toy_memes)
    with pytest.raises(ZeroDivisionError):  # crops are other pixels
        fitted(tmp_path / "cropped", recipe("oriol", random_crops=2), toy_memes)


def test_unfreezing_changes_only_the_tops_and_only_then(tmp_path, recipe, toy_memes, logged):
    settings = recipe("oriol", unfreeze_at=2, random_crops=2, schedule={"epochs": 3})
    before = new_network(settings, toy_memes).state_dict()
    after = fitted(tmp_path, settings, toy_memes).network.state_dict()
    changed = {".".join(name.split(".")[:2]) for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"text.layers", "image.last_block", "head.layers", "head.output"}
    frozen = load_file(tmp_path / "stages" / "frozen" / "checkpoint.safetensors")
    assert all("network.head" in name for name in frozen if name.startswith("model/"))
    assert [len(logged(each)["dev/score"]) for each in (tmp_path / "stages" / "frozen", tmp_path)] == [2, 1]


def test_a_run_stopped_in_an_early_stage_resumes_exactly(tmp_path, recipe, toy_memes, monkeypatch, logged):
    settings = recipe("oriol", matching_epochs=1, unfreeze_at=2, schedule={"epochs": 3})
    train_memes(tmp_path / "whole", settings, memes=toy_memes)
    assert logged(tmp_path / "whole" / "stages" / "matching")["dev/accuracy"]
    batches = MemeTask.batches
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(MemeTask, "batches", lambda task, epoch: batches(task, epoch // (1 - epoch)))
        train_memes(tmp_path / "stopped", settings, memes=toy_memes)
    train_memes(tmp_path / "stopped", settings, memes=toy_memes)
    whole, resumed = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "stopped"))
    assert all(np.array_equal(whole[name], resumed[name]) for name in whole)


@pytest.mark.parametrize(("kind", "layers"), [("roberta", 1), ("distilbert", 1), ("albert", 0), ("mpnet", 0)])
def test_other_text_encoders_are_parted_or_left_whole(tiny_encoder, kind, layers):
    folder, ids = tiny_encoder(kind, num_hidden_layers=2, intermediate_size=8), torch.tensor([[2, 9, 8, 3]])
    parted, mask = TextEncoder(pretrained_encoder(folder).module, 1, pooled=False), torch.ones_like(ids)
    whole = pretrained_encoder(folder).module(ids)[0]
    assert torch.allclose(parted.top(parted.base(ids, mask), mask), whole, atol=1e-5)
    assert len(parted.layers) == layers


def test_the_real_vgg_16_loads_from_a_file(tmp_path):
    whole, file = timm.create_model("vgg16").eval(), tmp_path / "vgg16.safetensors"
    save_file(whole.state_dict(), file)
    encoder, image = ImageEncoder(VGG_16, str(file)).eval(), torch.randn(1, 3, 224, 224)
    file.unlink()
    with torch.no_grad():
        wanted = whole.forward_head(whole.forward_features(image), pre_logits=True)
        torch.testing.assert_close(
            encoder.top(encoder.base(image)), wanted, rtol=1e-3, atol=1e-4 * wanted.max()
        )
    assert wanted.shape == (1, 4096)
    assert (encoder.size, encoder.input.size) == (4096, 224)
    assert [name for name, _ in encoder.top_layers().named_parameters()][::2] == ["fc1.weight", "fc2.weight"]


def test_nothing_stands_in_for_missing_weights(tmp_path, tiny_weights, monkeypatch):
    def offline(*_):
        raise OSError("No network")

    monkeypatch.setattr(image_encoder, "hf_hub_download", offline)
    (tmp_path / "cut.safetensors").write_bytes(b"{}")
    for name, weights, message in [
        (VGG_16, "", "Cannot get the weights of timm/vgg16.tv_in1k: No network"),
        ("resnet18", tiny_weights, "does not hold the weights of resnet18"),
        ("resnet18", str(tmp_path / "cut.safetensors"), "does not hold the weights"),
        ("resnet18", __file__, "not a .safetensors file"),
        ("resnet18.mine", tiny_weights, "timm has no model"),
        ("nonet", "", "timm has no model"),
    ]:
        with pytest.raises(TameezError, match=message):
            ImageEncoder(name, weights)


def test_constantins_cleaning():
    text = "LOL the 3 Geese weren't RUNNING 😀!! imgflip.com https://example.org/a"
    assert lemmas(text, STOP_WORDS) == ["goose", "run"]


def test_keywords_are_whole_words():
    how = TextInput(
        cleaning="none", window=8, opening_id=0, closing_id=0, keywords=("rat", "go home", "Fool")
    )
    assert keyword_vector("Pirates, GO\nHOME, fool!", how).tolist() == [0, 1, 1]


def test_a_crop_follows_its_seed():
    how = ImageInput(encoder="", size=224, mean=(0, 0, 0), deviation=(1, 1, 1))
    image = Image.radial_gradient("L").convert("RGB")
    one, same, other = (pixels(image, how, seed) for seed in (1, 1, 2))
    assert one.shape == (3, 224, 224) and np.array_equal(one, same) and not np.array_equal(one, other)
