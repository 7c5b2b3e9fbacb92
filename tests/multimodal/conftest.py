"""Drawn memes, and tiny encoders. A toy meme is harmful if its picture is red or its text is rude."""

import json
import random

import pytest
from PIL import Image, ImageDraw, ImageFont

TINY_RESNET = "test_resnet.r160_in1k"


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAMEEZ_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAMEEZ_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def drawn():
    """Make an image that shows a text."""

    def draw(text, ink="black", ground="white", mode="RGB", font=None):
        image = Image.new(mode, (520, 130), ground)
        ImageDraw.Draw(image).multiline_text(
            (15, 15), text, ink, font or ImageFont.load_default(36), spacing=14
        )
        return image

    return draw


@pytest.fixture(scope="session")
def tameez():
    from typer.testing import CliRunner

    from tameez.cli.main import app

    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory, toy_posts):
    """In the Hateful Memes layout. A quarter each are red, rude, and neither twice over."""
    folder = tmp_path_factory.mktemp("toy-memes")
    texts = {rude: iter(rows["text"]) for rude, rows in toy_posts.table.groupby("offensive")}
    rng = random.Random(0)
    for split, count in (("train", 96), ("dev", 24), ("test", 24)):
        records = []
        for at in range(count):
            is_red, is_rude = at % 4 == 0, at % 4 == 1
            strong, *weak = rng.randint(200, 255), rng.randint(0, 60), rng.randint(0, 60)
            image = Image.new("RGB", (24, 24), (strong, *weak) if is_red else (*weak, strong))
            image.save(folder / f"{split}{at}.png")
            records.append(
                {"img": f"{split}{at}.png", "text": next(texts[is_rude]), "label": int(at % 4 < 2)}
            )
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def toy_memes(toy_folder):
    from tameez import load_memes

    return load_memes(toy_folder)


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    """The file of a random ResNet with a tenth of a million weights."""
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    file = tmp_path_factory.mktemp("weights") / "tiny.safetensors"
    model = timm.create_model(TINY_RESNET, zero_init_last=False)
    for _ in range(20):  # batch statistics, without which its features would be all but zero
        model(torch.randn(8, 3, 1, 1).expand(-1, -1, 32, 32) * 2)
    save_file(model.state_dict(), file)
    return str(file)


@pytest.fixture(scope="session")
def recipe(tiny_weights, tiny_bert, tiny_classifier):
    """Make a quick recipe of a family, changed by keywords."""
    from tameez.multimodal.models.recipes import FAMILIES
    from tameez.training.recipes import checked

    shared = {
        "image_encoder": TINY_RESNET,
        "image_weights": tiny_weights,
        "schedule": {
            "epochs": 6,
            "patience": 6,
            "batch_size": 8,
            "learning_rate": 5e-3,
            "precision": "float32",
        },
    }
    own = {
        "capsule": {"start_from": str(tiny_classifier), "image_dropout": 0.1},
        "oriol": {"text_encoder": tiny_bert},
        "constantin": {"dense_layers": 3, "dense_size": 32},
    }
    return lambda family, **changes: checked(checked(FAMILIES[family](), shared | own[family]), changes)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, recipe, toy_memes):
    from tameez import train_memes

    folder = tmp_path_factory.mktemp("meme-model")
    train_memes(folder, recipe("capsule"), memes=toy_memes)
    return folder
