import io
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFont, features

from tameez import MemeJudge, Ocr, TameezError
from tameez.metrics.transcription import word_figures
from tameez.multimodal.ocr.order import Piece, lines_in_order
from tameez.multimodal.ocr.rapid import Rapid
from tameez.multimodal.ocr.reader import Reader

HINDI_FONT = next(Path("/usr/share/fonts").glob("**/Lohit-Devanagari.ttf"), None)
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def png(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


def piece(text, left, top, width=100):
    return Piece(text, 1, left, top, left + width, top + 22)


@pytest.mark.parametrize(
    ("pieces", "lines"),
    [
        ([piece("b", 110, 0), piece("a", 0, 4)], ["a b"]),
        ([piece("c", 200, 0), piece("d", 200, 20), piece("a", 0, 0), piece("b", 0, 20)], list("abcd")),
        (  # a heading over two panels
            [
                piece("a", 0, 0, 300),
                *(piece(t, x, y) for t, x, y in zip("bdce", [0, 200] * 2, [25, 25, 45, 45], strict=True)),
            ],
            list("abcde"),
        ),
        (  # four panels go by rows
            [piece("a", 0, 0), piece("c", 0, 200), piece("b", 200, 0), piece("d", 200, 200)],
            ["a b", "c d"],
        ),
    ],
)
def test_reading_order(pieces, lines):
    assert lines_in_order(pieces) == lines


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 120)] * 4), max_size=12))
def test_ordering_loses_nothing(boxes):
    pieces = [
        Piece(str(at), 1, x, y, x + width, y + height) for at, (x, y, width, height) in enumerate(boxes)
    ]
    assert sorted(" ".join(lines_in_order(pieces)).split()) == sorted(each.text for each in pieces)


def test_word_figures_ignore_case_order_and_tokenising():
    figures = word_figures(["I do n't know , Sam", "one two"], ["SAM: I DON'T KNOW", "one too three"])
    assert figures == pytest.approx(
        {"word_precision": 5 / 7, "word_recall": 5 / 6, "word_f1": 10 / 13, "mean_word_f1": 0.7}
    )


def test_rapidocr_reads_offline_and_only_once(drawn, fresh_cache, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    content = png(drawn("the bus is late\nagain today"))
    assert Reader(Ocr()).read(content).text == "the bus is late\nagain today"
    with monkeypatch.context() as patch:
        patch.setattr(Rapid, "pieces", None)
        assert Reader(Ocr()).read(content).text == "the bus is late\nagain today"
    [entry] = fresh_cache.glob("*/*/*")
    entry.write_bytes(b'{"te')
    assert Reader(Ocr()).read(content).text == "the bus is late\nagain today"


def test_a_cache_that_cannot_be_written_is_only_a_warning(drawn, fresh_cache):
    fresh_cache.touch()
    with pytest.warns(UserWarning, match="TAMEEZ_CACHE"):
        assert Reader(Ocr()).read(png(drawn("good morning"))).text == "good morning"


def test_words_that_come_later_in_an_animation_are_read(drawn):
    content = png(drawn("wait for it"), save_all=True, append_images=[drawn("wait for it\nyou idiot")])
    assert Reader(Ocr()).read(content).text == "wait for it\nyou idiot"


@pytest.mark.parametrize("size", [(1, 1), (9000, 2), (2, 9000)])
def test_any_shape_can_be_read(size):
    words = Reader(Ocr()).read(png(Image.new("RGB", size, "grey")))
    assert (words.text, words.illegibility) == ("", None)


@needs_tesseract
def test_tesseract_reads_and_names_a_missing_language(drawn):
    assert (
        Reader(Ocr("tesseract")).read(png(drawn("the bus is late\nagain today"))).text
        == "the bus is late\nagain today"
    )
    assert Reader(Ocr("tesseract")).read(png(drawn(""))).text == ""
    with pytest.raises(TameezError, match="no data for 'klingon'"):
        Reader(Ocr("tesseract", ["klingon"])).describe()


@needs_tesseract
@pytest.mark.skipif(os.name == "nt", reason="Its stand-in is a shell script")
def test_tesseract_alone_is_limited_to_one_thread(drawn, monkeypatch, tmp_path):
    program, limit = tmp_path / "tesseract", tmp_path / "limit"
    program.write_text(
        f'#!/bin/sh\necho "$OMP_THREAD_LIMIT" > "{limit}"\nexec {shutil.which("tesseract")} "$@"\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OMP_THREAD_LIMIT", raising=False)
    assert Reader(Ocr("tesseract")).read(png(drawn("the tea is good"))).text == "the tea is good"
    assert limit.read_text() == "1\n"
    assert "OMP_THREAD_LIMIT" not in os.environ


def test_a_missing_tesseract_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TameezError, match="apt install tesseract-ocr"):
        Reader(Ocr("tesseract")).describe()


@needs_tesseract
@pytest.mark.skipif(not (HINDI_FONT and features.check("raqm")), reason="Hindi cannot be drawn here")
def test_devanagari_is_read_with_hindi_data_and_never_clean_without(drawn, tmp_path):
    if b"hin" not in subprocess.run(["tesseract", "--list-langs"], capture_output=True).stdout.split():
        pytest.skip("Tesseract has no Hindi data")
    text, file = "आज मौसम बहुत अच्छा है", tmp_path / "hindi.png"
    drawn(text, font=ImageFont.truetype(HINDI_FONT, 44)).save(file)
    result = MemeJudge(ocr=Ocr("tesseract", ["eng+hin"])).classify(file)
    assert (result.text, result.script, result.status) == (text, "devanagari", "clean")
    for engine in ("rapidocr", "tesseract"):
        assert MemeJudge(ocr=Ocr(engine)).classify(file).reason == "unsupported_script"


@pytest.mark.parametrize(
    ("engine", "turn"),
    [
        *(("rapidocr", turn) for turn in ("ROTATE_180", "ROTATE_90", "ROTATE_270", "FLIP_LEFT_RIGHT")),
        pytest.param("tesseract", "ROTATE_180", marks=needs_tesseract),
    ],
)
def test_a_turned_image_is_read_as_an_upright_one(drawn, engine, turn):
    words = Reader(Ocr(engine)).read(
        png(drawn("the bus is late\nagain today").transpose(Image.Transpose[turn]))
    )
    assert (words.confident_text, words.illegibility) == ("the bus is late\nagain today", None)


def test_one_upside_down_line_is_read_too(drawn):
    image = drawn("what a lovely morning it is")
    image.paste(drawn("you stupid idiot").rotate(180).crop((0, 65, 520, 130)), (0, 65))
    assert Reader(Ocr()).read(png(image)).confident_text == "what a lovely morning it is\nyou stupid idiot"


def test_english_too_small_to_read_is_not_another_script(drawn, tmp_path):
    image = drawn("when the bus is late again\nand nobody knows why", font=ImageFont.load_default(30))
    image.resize((84, 21)).save(tmp_path / "small.png")
    assert MemeJudge().classify(tmp_path / "small.png").reason == "unreadable"


GREETING = Piece("good morning to all of you", 0.99, 0, 0, 400, 40)


@pytest.mark.parametrize(
    ("pieces", "outcome"),
    [
        ([Piece("you stupid idiot", 0.7, 0, 0, 400, 40)], "unreadable"),
        ([GREETING, Piece("VYU AEA GCT", 0.7, 0, 100, 250, 140)], "unreadable"),
        ([GREETING, Piece("you stupid idiot", 0.7, 0, 100, 80, 110)], "unreadable"),
        ([GREETING, Piece("rnerne.corn", 0.6, 0, 100, 80, 110)], "clean"),
        ([Piece("you stupid idiot", 0.99, 0, 0, 200, 40), Piece("", 0, 0, 100, 400, 140)], "flagged"),
        (
            [Piece("Je ne sais pas pourquoi il fait beau ce matin", 0.99, 0, 0, 400, 40)],
            "unsupported_language",
        ),
        ([Piece("", 0, 0, 0, 400, 40)], "unsupported_script"),
        ([Piece("通谋经图票动", 0.6, 0, 0, 90, 10)], "unreadable"),
    ],
)
def test_doubtful_lines_raise_no_flag_and_are_not_clean(pieces, outcome, fresh_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(Rapid, "pieces", lambda self, image: pieces)
    Image.new("RGB", (9, 9)).save(tmp_path / "meme.png")
    result = MemeJudge().classify(tmp_path / "meme.png")
    assert (result.reason or result.status) == outcome
