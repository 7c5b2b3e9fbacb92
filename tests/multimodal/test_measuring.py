import json

import msgspec
import numpy as np
import pytest
from PIL import Image

from tameez.benchmark.memes.evaluation import chance_figures
from tameez.benchmark.memes.rows import MemeBudget, all_rows


def test_chance_is_one_in_four_for_four_classes():
    counts = np.array([540, 520, 290, 50])
    assert chance_figures(np.repeat(range(4), counts), counts)["macro_f1"] == pytest.approx(25, abs=0.2)


def test_evaluate_reports_and_draws(tameez, tiny_model, toy_folder, tmp_path):
    options = [
        "--model",
        tiny_model,
        "--contact-sheet",
        tmp_path / "sheet.png",
        "--details",
        tmp_path / "each.jsonl",
    ]
    figures = json.loads(tameez("evaluate", "memes", toy_folder, *options, "--json").stdout)[str(toy_folder)]
    assert figures["accuracy"] > 85 and figures["references"]["majority class"]["accuracy"] == 50
    beliefs = [json.loads(line)["belief"] for line in (tmp_path / "each.jsonl").read_text().splitlines()]
    assert len(beliefs) == 24 and beliefs == sorted(beliefs)
    colours = np.asarray(Image.open(tmp_path / "sheet.png").convert("RGB"), int)
    assert (colours[..., 2] - colours[..., 0] > 130).mean() > 0.1  # the blue memes are on it
    assert "exists" in tameez("evaluate", "memes", toy_folder, *options).stderr


def test_evaluate_measures_the_ocr_against_the_corpus(tameez, drawn, tmp_path):
    shown = {
        "you are a stupid idiot": "you are a stupid idiot",
        "the bus is late today": "the bus is here now",
    }
    with (tmp_path / "test.jsonl").open("w") as file:
        for at, (text, reference) in enumerate(shown.items()):
            drawn(text).save(tmp_path / f"{at}.png")
            print(json.dumps({"img": f"{at}.png", "text": reference, "label": 1 - at}), file=file)
    printed = tameez("evaluate", "memes", tmp_path, "--ocr", "rapidocr").stdout
    assert "word F1 0.800" in printed and "100.0" in printed


def test_train_reads_a_folder_for_each_class(tameez, drawn, tmp_path, tiny_classifier, monkeypatch):
    from tameez.multimodal.ocr.reader import Reader, Words

    for at in range(24):
        (folder := tmp_path / "data" / ("rude" if at % 2 else "fine")).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (at, 0, 0)).save(folder / f"{at}.png")
    for name in ("cut.png", "also cut.png"):  # one may fall in the test split, which training leaves alone
        (tmp_path / "data" / "rude" / name).write_text(name)
    read = []
    monkeypatch.setattr(Reader, "read", lambda _, content: read.append(content) or Words("the stupid bus"))
    command = [
        "train",
        "memes",
        tmp_path / "data",
        "-o",
        tmp_path / "model",
        "--inputs",
        "text",
        "--epochs",
        1,
    ]
    assert "Give --harmless one of: 'fine', 'rude'" in tameez(*command).stderr
    command += ["--harmless", "fine"]
    assert "does not apply" in tameez(*command, "--word-vectors", "file").stderr
    assert "give more epochs" in tameez(*command, "--unfreeze-at", 1).stderr
    result = tameez(*command, "--start-from", tiny_classifier)
    assert "tameez memes --model" in result.stderr and "cut.png" in result.stderr and len(read) >= 20
    assert json.loads((tmp_path / "model" / "config.json").read_bytes())["classes"] == ["fine", "rude"]


def test_stand_ins_are_marked_and_never_run_twice():
    assert sum(row.name.startswith("Constantin") for row in all_rows(MemeBudget())) == 9
    rows = all_rows(MemeBudget(stand_ins={"resnet34": "timm/resnet18.a1_in1k"}))
    assert {row.name: row.repeats for row in rows if row.repeats} == {
        "Constantin, 5 x 256, ResNet-18 for ResNet-34": "Constantin, 5 x 256, ResNet-18"
    }
    assert all("VGG-16" in row.name for row in rows if row.name.startswith(("Oriol, both", "ours, both")))


def test_a_table_is_filled_a_few_rows_at_a_time(tameez, recipe, toy_folder, tiny_weights, tmp_path):
    budget = {name: recipe(name, image_weights="") for name in ("capsule", "oriol", "constantin")}
    budget = msgspec.to_builtins(budget)
    lines = [
        f"{family}.{key} = {json.dumps(value)}"
        for family, values in budget.items()
        for key, value in values.items()
        if key in ("start_from", "text_encoder")
    ]
    (tmp_path / "budget.toml").write_text("\n".join(lines))
    command = ["benchmark", "memes", toy_folder, "--quick", "--recipe", tmp_path / "budget.toml"]
    command += ["--stand-in", "vgg16=test_resnet.r160_in1k", "--image-weights", f"test_resnet={tiny_weights}"]
    command += ["-o", tmp_path / "out", "--model"]

    first = tameez(*command, "ours, both", "--model", "no training, on", "--seeds", 2)
    assert "Not measured yet: Constantin" in first.stdout and "±" in first.stdout
    second = tameez(*command, "ours, fine", "--model", "ours, both", "--seeds", 2)
    assert second.stderr.count("Running") == 1
    rows = json.loads((tmp_path / "out" / "results.json").read_text())
    assert {row["model"]: row["seeds"] for row in rows} == {
        "chance": [1],
        "majority class": [1],
        "no training, on the corpus's text": [1],
        "ours, both, test_resnet for VGG-16": [1, 2],
        "ours, fine-tuned, test_resnet for VGG-16": [1],
    }
    assert not [path for path in (tmp_path / "out" / "models").iterdir() if path.is_dir()]
    assert "No row's name starts" in tameez(*command, "theirs").stderr
    assert "No row has the image encoder 'vgg'" in tameez(*command, "ours", "--stand-in", "vgg=x").stderr
