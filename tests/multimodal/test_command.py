import json
import pickle
import subprocess
import sys

import pandas as pd
import pytest

from tameez import MemeJudge, TameezError

RUDE, CIVIL = "you are a stupid idiot", "the bus is late today"


@pytest.fixture
def folder(tmp_path, drawn, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "memes"
    (folder / "more").mkdir(parents=True)
    drawn(RUDE).save(folder / "2.jpg", "PNG")
    drawn(CIVIL).save(folder / "10", "JPEG")
    drawn("").save(folder / "more" / "blank.webp")
    (folder / "more" / "cut.png").write_bytes((folder / "2.jpg").read_bytes()[:300])
    (folder / "notes.md").write_text("not an image")
    return folder


def records(result):
    assert result.exit_code == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def test_a_folder(tameez, folder):
    result = tameez("memes", "memes", "memes/2.jpg")
    assert [(each["id"], each["text"], each["status"], each["reason"]) for each in records(result)] == [
        ("memes/2.jpg", RUDE, "flagged", None),
        ("memes/10", CIVIL, "clean", None),
        ("memes/more/blank.webp", "", "skipped", "empty"),
        ("memes/more/cut.png", None, "skipped", "unreadable"),
    ]
    assert "cut.png: it is damaged" in result.stderr and "notes.md" in result.stderr
    assert "cut.png cannot be read" in tameez("memes", "memes", "--strict").stderr


def test_a_sample_is_judged_as_the_whole_is(tameez, folder):
    whole, sample = (records(tameez("memes", "memes", *more)) for more in ([], ["--sample", 3]))
    assert len(sample) == 3 and all(each in whole for each in sample)


def test_a_caption_can_flag_a_meme_and_cannot_clear_one(folder):
    judge = pickle.loads(pickle.dumps(MemeJudge()))
    blank, kind = folder / "more" / "blank.webp", "What a lovely day it is, thank you all so much. " * 3
    assert judge.classify(blank, caption=RUDE).status == "flagged"
    assert judge.classify(blank, caption=kind).reason == "empty"
    assert judge.classify(folder / "2.jpg", caption=kind).status == "flagged"
    assert judge.classify(folder / "10", caption=kind).status == "clean"
    assert judge.classify(folder / "10", caption="Сегодня хорошая погода").reason == "unsupported_script"
    assert judge.classify(folder / "nowhere.png").reason == "unreadable"


def test_a_table_keeps_its_columns_and_may_give_texts_and_captions(tameez, folder):
    rows = [
        "n,file,text,caption",
        "1,2.jpg,,",
        f"2,10,{RUDE},",
        f"3,10,,{RUDE}",
        "4,more\\blank.webp,,",
        "5,gone.png,,",
    ]
    (folder / "list.csv").write_text("\n".join([*rows, "6,,,hello"]))
    result = tameez("memes", "memes/list.csv", "-o", "out.csv")
    table = pd.read_csv("out.csv", keep_default_na=False)
    assert table["n"].tolist() == [1, 2, 3, 4, 5, 6]
    assert table["tameez_text"].tolist() == [RUDE, RUDE, CIVIL, "", "", ""]
    assert table["tameez_reason"].tolist() == ["", "", "", "empty", "unreadable", "unreadable"]
    assert table["tameez_status"].tolist()[:3] == ["flagged"] * 3
    assert "--caption-column text" in result.stderr
    assert records(tameez("memes", "memes/list.csv", "--caption-column", "text"))[1]["text"] == CIVIL


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paths.txt", "2.jpg\n10\n"),
        ("paths.csv", "path\n2.jpg\n10\n"),
        ("paths.json", '["2.jpg", "10"]'),
        ("paths.csv", "image_name;likes\n2.jpg;4\n10;5\n"),
        ("paths.jsonl", '{"id": 7, "img": "2.jpg"}\n{"img": "10"}\n'),
    ],
)
def test_lists_of_paths(tameez, folder, name, content):
    (folder / name).write_text(content)
    found = records(tameez("memes", folder / name))
    assert [(each["id"], each["text"]) for each in found] == [("2.jpg", RUDE), ("10", CIVIL)]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("others", [{}, {"my verdict": ["very rude", "not rude"]}])
@pytest.mark.parametrize(
    ("name", "options"), [("File Name", []), ("saved at", ["--image-column", "saved at"])]
)
def test_a_header_above_words_alone(tameez, folder, suffix, others, name, options):
    table, file = pd.DataFrame(others | {name: ["2.jpg", "more/blank.webp"]}), folder / f"list{suffix}"
    if suffix == ".xlsx":
        table.to_excel(file, index=False)
    else:
        table.to_csv(file, index=False, sep="," if suffix == ".csv" else "\t")
    found = records(tameez("memes", file, *options))
    assert [each["id"] for each in found] == ["2.jpg", "more/blank.webp"]
    assert found[0].get("meta", {}) == {key: cells[0] for key, cells in others.items()}


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("screenshot,verdict\n2.jpg,rude\nmore/blank.webp,fine\n", ["2.jpg", "more/blank.webp"]),
        ("10,meme\n2.jpg,photo\n", ["10", "2.jpg"]),
        ("none,rude\n2.jpg,rude\n", ["none", "2.jpg"]),
    ],
)
def test_a_first_row_is_a_header_only_if_it_is_unlike_the_rest(tameez, folder, content, ids):
    (folder / "list.csv").write_text(content)
    assert [each["id"] for each in records(tameez("memes", folder / "list.csv"))] == ids


def test_a_judge_takes_missing_cells_and_names_wrong_arguments(folder):
    judge = MemeJudge()
    assert judge.classify(folder / "10", text=float("nan"), caption=pd.NA).text == CIVIL
    with pytest.raises(TameezError, match="Give the path"):
        judge.classify((folder / "10").read_bytes())
    with pytest.raises(TameezError, match="Give an Ocr"):
        MemeJudge(ocr="tesseract")


def test_a_trained_model_does_not_clear_a_caption_that_it_cannot_read(tiny_model, toy_folder):
    judge = MemeJudge(tiny_model, thresholds={"hateful": 1})
    found = [judge.classify(toy_folder / "test2.png", text="", caption=each) for each in ("good", "Хорошо")]
    assert [(each.status, each.reason) for each in found] == [
        ("clean", None),
        ("skipped", "unsupported_script"),
    ]


def test_a_stopped_run_resumes_unless_an_image_changed(tameez, folder, monkeypatch, drawn):
    classify, seen = MemeJudge.classify, []

    def stopping(judge, image, **options):
        seen.append(image.name)
        if seen == ["2.jpg", "10"]:
            raise KeyboardInterrupt
        return classify(judge, image, **options)

    monkeypatch.setattr(MemeJudge, "classify", stopping)
    command = ["memes", "memes", "-o", "memes/out.jsonl", "--workers", 1]
    assert tameez(*command).exit_code == 130
    assert "--caption changed" in tameez(*command, "--resume", "--caption", "hello").stderr
    assert tameez(*command, "--resume").exit_code == 0
    assert seen == ["2.jpg", "10", "10", "blank.webp"]
    assert len((folder / "out.jsonl").read_text().splitlines()) == 4
    drawn("another").save(folder / "10", "PNG")
    assert "the input changed" in tameez(*command, "--resume").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "does not exist"),
        (["memes/notes.md"], "no column of it holds paths"),
        (["memes", "--language", "hin"], "Add --ocr tesseract"),
        (["memes", "--text-column", "text"], "only to a table"),
        (["memes", "--model", "memes"], "tameez train memes"),
        (["memes", "--threshold", "rude=0.5"], "no label 'rude'"),
        (["memes", "--resume"], "needs an output file"),
    ],
)
def test_mistakes_are_named(tameez, folder, arguments, message):
    result = tameez("memes", *arguments)
    assert result.exit_code == 1 and message in result.stderr


def without(modules, *arguments):
    start = (
        f"import sys; sys.modules.update(dict.fromkeys({modules})); from tameez.cli.main import main; main()"
    )
    return subprocess.run([sys.executable, "-c", start, *map(str, arguments)], capture_output=True, text=True)


def test_a_missing_extra_is_named(folder):
    assert 'pip install ".[memes]"' in without(["PIL"], "memes", folder).stderr
    done = without(["PIL", "torch"], "train", "memes", folder, "-o", folder.with_name("model"))
    assert 'pip install ".[train-memes]"' in done.stderr


def test_a_trained_model_judges_a_picture_without_words_and_without_torch(tiny_model, toy_folder):
    images = [toy_folder / "test0.png", toy_folder / "test2.png"]
    done = without(["torch", "timm", "sklearn"], "memes", *images, "--model", tiny_model)
    found = list(map(json.loads, done.stdout.splitlines()))
    assert [(each["status"], each["flags"]) for each in found] == [("flagged", ["hateful"]), ("clean", [])]
    assert MemeJudge(tiny_model, thresholds={"hateful": 0}).classify(images[1], text="").flags == ["hateful"]
