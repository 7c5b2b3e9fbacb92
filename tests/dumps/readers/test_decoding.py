import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.dumps.readers.decoding import split_lines
from tameez.errors import TameezError


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("a\r\n", max_size=4), max_size=6))
def test_lines_do_not_depend_on_where_the_pieces_end(pieces):
    assert list(split_lines(pieces)) == "".join(pieces).splitlines(keepends=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_hindi_in_every_unicode_encoding(read, encoding):
    result = read("आप कैसे हैं\r\nठीक हूँ 😀\r\n".encode(encoding))
    assert (result.texts, result.warnings) == (["आप कैसे हैं", "ठीक हूँ 😀"], [])


def test_windows_1252(read):
    lines = ["it’s a “café…”", "déjà vu – €5"]
    result = read("\n".join(lines).encode("cp1252"))
    assert result.texts == lines
    assert "Windows-1252" in result.warned


def test_a_stray_byte_late_in_a_large_file_harms_nothing_else(read):
    hindi = "नमस्ते दुनिया\n".encode()
    result = read(hindi * 5000 + b"caf\xe9\n" + "कटा".encode()[:-1] + b"\n" + hindi)
    assert result.texts == ["नमस्ते दुनिया"] * 5000 + ["caf\ufffd", "कट\ufffd", "नमस्ते दुनिया"]
    assert len(result.warnings) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ascii_bytes", [65_534, 65_535, 300_000])
def test_the_first_accent_may_come_late(read, encoding, ascii_bytes):
    assert read(f"{'a' * (ascii_bytes - 1)}\n“café”\n".encode(encoding)).texts[1] == "“café”"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("привет всем", "cp1251"),
        ("こんにちは世界", "shift_jis"),
        ("good day", "utf-16-le"),
        ("आप कैसे हैं", "utf-16-be"),
    ],
)
def test_other_encodings_are_refused(read, text, encoding):
    with pytest.raises(TameezError, match="save it as UTF-8"):
        read(f"{text}\n{text}\n".encode(encoding))


@pytest.mark.parametrize("size", [64, 1000, 100_000])
def test_binary_junk_is_refused(read, size):
    for junk in [bytes(size), *(random.Random(seed).randbytes(size) for seed in range(5))]:
        with pytest.raises(TameezError, match=r"x\.csv: It holds binary data"):
            read(junk, "x.csv")


def test_a_few_control_characters_are_text(read):
    lines = ["nul\0 here", "\x1b[31mred\x1b[0m \x07\x08"]
    assert read("\n".join(lines)).texts == lines
