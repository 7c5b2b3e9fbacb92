import json
import shutil

import pandas as pd
import pytest

from tameez import TameezError, load_memes


def images(folder, names):
    """Loading only takes their checksums."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_text(f"{folder.name} {name}")


def write_lines(file, records):
    file.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def counts(memes):
    return {
        split: rows["label"].value_counts().sort_index().tolist()
        for split, rows in memes.table.groupby("split")
    }


def test_memotion_is_split_by_class_and_alike_anywhere(tmp_path):
    grades = ["not_offensive"] * 50 + ["slight"] * 25 + ["very_offensive"] * 15 + ["hateful_offensive"] * 10
    names, folder = [f"image_{at}.jpg" for at in range(100)], tmp_path / "memotion"
    images(folder / "images", names)
    texts = [None, *(f"text {at}" for at in range(99))]
    table = {"image_name": names, "text_ocr": "raw words", "text_corrected": texts, "offensive": grades}
    pd.DataFrame(table).to_csv(folder / "labels.csv")
    memes = load_memes("memotion", corpora=tmp_path)
    assert counts(memes) == {"train": [36, 18, 11, 7], "dev": [4, 2, 1, 1], "test": [10, 5, 3, 2]}
    assert memes.table["text"].tolist()[:2] == ["raw words", "text 0"]
    assert load_memes(shutil.copytree(folder, tmp_path / "moved")).digest() == memes.digest()


def test_harm_c_is_binary_and_keeps_test_memes_out_of_training(tmp_path):
    images(tmp_path / "images", [f"{at}.png" for at in range(6)])
    shutil.copy(tmp_path / "images" / "5.png", tmp_path / "images" / "0.png")
    texts = ["same image", "SAME text!", "", "dev", "same text", ""]
    grades = ["not harmful", "not harmful", "very harmful", "not harmful", "somewhat harmful", "not harmful"]
    records = [{"image": f"{at}.png", "text": texts[at], "labels": [grades[at], "x"]} for at in range(6)]
    for name, part in (("train", records[:3]), ("val", records[3:4]), ("test", records[4:])):
        write_lines(tmp_path / f"{name}.jsonl", part)
    table = load_memes(tmp_path).table
    assert table[["split", "label"]].values.tolist() == [["train", 1], ["dev", 0], ["test", 1], ["test", 0]]

    write_lines(tmp_path / "val.jsonl", [records[3] | {"labels": ["harmfull"]}])
    with pytest.raises(TameezError, match=r"val\.jsonl:1: unknown label 'harmfull'"):
        load_memes(tmp_path)


def test_multioff_warns_of_a_missing_image(tmp_path):
    images(tmp_path / "images", ["Training.png", "Validation.png", "Testing.png"])
    for part, label in (("Training", "Non-offensiv"), ("Validation", "offensive"), ("Testing", "offensive")):
        (tmp_path / f"{part}_meme_dataset.csv").write_text(
            f"image_name,sentence,label\n{part}.png,some {part} words,{label}\ngone.png,more words,{label}\n"
        )
    with pytest.warns(UserWarning, match=r"left out 3 meme.*gone\.png"):
        assert load_memes(tmp_path).table["label"].tolist() == [0, 1, 1]


def test_hateful_memes_without_test_labels_is_tested_on_dev(tmp_path):
    images(tmp_path / "img", [f"{at}.png" for at in range(26)])
    records = [{"id": at, "img": f"img/{at}.png", "text": f"text {at}", "label": at % 2} for at in range(26)]
    write_lines(tmp_path / "train.jsonl", records[:20])
    write_lines(tmp_path / "dev_seen.jsonl", records[20:24])
    write_lines(tmp_path / "test.jsonl", [{"id": 24, "img": "img/24.png", "text": "text 24"}])
    assert counts(load_memes(tmp_path)) == {"train": [9, 9], "dev": [1, 1], "test": [2, 2]}


def test_json_lines_may_lack_texts_and_call_dev_val(tmp_path):
    images(tmp_path, [f"{at}.png" for at in range(6)])
    records = [{"id": at, "img": f"{at}.png", "label": at % 2} for at in range(6)]
    for at, name in enumerate(("train", "val", "test")):
        write_lines(tmp_path / f"{name}.jsonl", records[2 * at : 2 * at + 2])
    assert counts(load_memes(tmp_path)) == {"train": [1, 1], "dev": [1, 1], "test": [1, 1]}


def test_folders_of_classes_with_and_without_splits(tmp_path):
    for name in ("hateful", "not hateful"):
        images(tmp_path / "flat" / name, [f"{at}.jpg" for at in range(10)])
        for split in ("train", "val"):
            images(tmp_path / "split" / split / name, [f"{split}.jpg"])
    write_lines(tmp_path / "flat" / "results.jsonl", [{"text": "no split"}])
    with pytest.warns(UserWarning, match="results.jsonl"):
        memes = load_memes(tmp_path / "flat")
    (tmp_path / "flat" / "results.jsonl").unlink()
    assert memes.classes == ("not hateful", "hateful") and memes.table["text"].isna().all()
    assert counts(memes) == {"train": [8, 8], "dev": [1, 1], "test": [1, 1]}
    assert counts(load_memes(tmp_path / "split")) == {"train": [1, 1], "dev": [1, 1]}
    assert load_memes(tmp_path / "flat", harmless="Hateful").classes[0] == "hateful"


def test_mistakes_are_named(tmp_path):
    images(tmp_path / "one" / "class", ["a.jpg"])
    images(tmp_path / "bare", ["a.jpg"])
    write_lines(tmp_path / "bare" / "train.jsonl", [{"img": "a.jpg", "text": "some words"}])
    for source, message in [
        (tmp_path / "bare", "No meme in .* has a label"),
        ("harm-c", "does not download memes"),
        (tmp_path / "nowhere", "There is no folder"),
        (tmp_path / "one", "two or more classes"),
        (tmp_path / "one" / "class", "in no class's folder"),
    ]:
        with pytest.raises(TameezError, match=message):
            load_memes(source, corpora=tmp_path)
