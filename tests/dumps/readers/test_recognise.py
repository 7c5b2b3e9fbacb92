import bz2
import contextlib
import gzip
import io
import lzma
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tameez.dumps.readers import limits
from tameez.dumps.readers.streams import zstd
from tameez.errors import TameezError

PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]


def zipped(content, name="inner.csv"):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["hello there"])
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("pack", [*PACKERS, zipped])
def test_compression_is_told_by_content(read, pack):
    assert read(pack(b"id,text\n1,hi\n"), "x.txt").pairs == [("1", "hi")]
    assert read(pack(parquet({"text": ["hi"]}))).texts == ["hi"]


@pytest.mark.parametrize("pack", PACKERS)
def test_joined_parts_are_all_read_and_a_cut_is_reported(read, pack):
    assert read(pack(b"one\n") + pack(b"two\n")).texts == ["one", "two"]
    result = read(pack(b"one\ntwo\n") + pack(b"three\n" * 50)[:-9])
    assert result.texts[:2] == ["one", "two"]
    assert "cut off" in result.posts[-1].problem and "cut off" in result.warned


@pytest.mark.parametrize("pack", [*PACKERS, zipped])
def test_a_bomb_is_refused(read, pack, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    with pytest.raises(TameezError, match="over 500 times its size"):
        read(pack(b"a" * 3_000_000))


def test_layers_are_limited(read):
    packed = gzip.compress(gzip.compress(gzip.compress(b"hi")))
    assert read(packed).texts == ["hi"]
    with pytest.raises(TameezError, match="3 layers"):
        read(zipped(packed))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n", "an image"),
        (b"%PDF-1.7", "a PDF"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b"{'id': 1, 'text': 'hi'}", "json.dumps"),
        (zipped(b"x")[:-30], "cut off or damaged"),
        (zipped(b"x", "[Content_Types].xml"), "a document"),
        (parquet({"text": ["hi"]})[:-9], "Parquet file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(read, content, cause):
    with pytest.raises(TameezError, match=f"x.csv: .*{cause}"):
        read(content, "x.csv")


SOUND = {
    "csv": b'Title\n\nid,text,n\n1,"a, b",2\n2,"c\nd",3\n',
    "json": b'{"data": [{"id": "1", "text": "a", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}]}',
    "gzip": gzip.compress(b"one\ntwo\n" * 9, mtime=0),
    "zip": zipped(b"id,text\n1,hello there\n"),
    "parquet": parquet({"id": [1, 2], "text": ["a b", "c d"]}),
    "excel": workbook(),
}


@pytest.mark.parametrize("sound", SOUND.values(), ids=SOUND)
def test_damage_anywhere_gives_posts_or_a_message(read, sound):
    chance = random.Random(0)
    for _ in range(60):
        damaged = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice(b'\0\x01\xff",\n[{9')
        with contextlib.suppress(TameezError):
            assert all(text is None or isinstance(text, str) for text in read(bytes(damaged)).texts)


def test_parquet_keeps_types_and_exact_ids(read):
    columns = {"id": [2**62 + 1, None], "Tweet": [b"chai?", None], "likes": [1.5, 2.0]}
    result = read(parquet(columns), "x.parquet")
    assert result.pairs == [(str(2**62 + 1), "chai?"), (None, None)]
    assert (result.posts[1].source, result.posts[1].fields["likes"]) == ("x.parquet:2", 2.0)


def test_parquet_with_nested_retweets(read):
    columns = {
        "id": [1, 2],
        "text": ["RT @a: cu…", "mine"],
        "retweeted_status": [{"text": "cut no more"}, None],
    }
    assert read(parquet(columns)).texts == ["cut no more", "mine"]
