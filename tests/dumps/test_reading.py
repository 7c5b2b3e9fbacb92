import gzip
import io
import json
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

from tameez.dumps.reading import Dump
from tameez.errors import TameezError


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def test_a_folder_is_read_in_natural_order_without_its_litter(tmp_path):
    save(
        tmp_path / "day",
        {
            "part10.txt": "ten",
            "part2.jsonl": '{"text": "two"}\n{"limit": {"track": 3}}',
            "sub/more.csv": "text\nmore",
            ".hidden.txt": "no",
            "README.md": "no",
            "~$open.xlsx": "no",
            "plot.svg": "no",
        },
    )
    warnings = []
    dump = Dump([tmp_path / "day"], warn=warnings.append)
    assert [path.name for path in dump.files] == ["part2.jsonl", "part10.txt", "more.csv"]
    assert [(post.source, post.text) for post in dump] == [
        ("day/part2.jsonl:1", "two"),
        ("day/part10.txt:1", "ten"),
        ("day/sub/more.csv:2", "more"),
    ]
    assert len(warnings) == 1 and "plot.svg" in warnings[0]
    assert (len(list(dump)), dump.notices) == (3, 1)


def test_files_of_one_name_stay_apart_and_none_is_read_twice(tmp_path):
    save(tmp_path, {"a/x.txt": "one", "b/x.txt": "two"})
    posts = list(Dump([tmp_path / "b/x.txt", tmp_path / "a/x.txt", tmp_path / "a"]))
    assert [(post.source[-9:], post.text) for post in posts] == [("b/x.txt:1", "two"), ("a/x.txt:1", "one")]


def test_a_later_file_that_cannot_be_read_is_met_before_the_first_post(tmp_path):
    save(tmp_path, {"a.txt": "fine", "b.csv": "id,likes\n1,2\n"})
    with pytest.raises(TameezError, match=r"b\.csv: No column"):
        next(iter(Dump([tmp_path])))


def test_a_missing_file_and_an_empty_folder_are_refused_at_once(tmp_path):
    with pytest.raises(TameezError, match=r"gone\.csv does not exist"):
        Dump([tmp_path / "gone.csv"])
    with pytest.raises(TameezError, match="holds no files"):
        Dump([tmp_path])


@pytest.mark.parametrize(
    "content", ["", "\n\n", "\ufeff", "id,text\n", "[]", '{"meta": {"result_count": 0}}']
)
@pytest.mark.parametrize("name", ["x.csv", "x.txt", "x.json"])
@pytest.mark.filterwarnings("ignore:.*holds no JSON")
def test_a_file_with_no_posts_says_so(tmp_path, content, name):
    save(tmp_path, {name: content, "y.txt": "a post"})
    with pytest.raises(TameezError, match="holds no posts"):
        list(Dump([tmp_path / name]))
    warnings = []
    assert len(list(Dump([tmp_path], warn=warnings.append))) == 1
    assert "holds no posts" in warnings[-1]


def test_standard_input_is_recognised_by_content_and_read_once(monkeypatch):
    packed = gzip.compress("id;text\r\n7;नमस्ते जी\r\n".encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed), encoding="ascii"))
    dump = Dump(["-"])
    assert [(post.source, post.id, post.text) for post in dump] == [("stdin:2", "7", "नमस्ते जी")]
    assert (dump.files, dump.fraction_read) == ([], None)
    with pytest.raises(TameezError, match="only once"):
        list(dump)


def test_progress_rises_to_one(tmp_path):
    save(tmp_path, dict.fromkeys(["a.txt", "b.txt"], f"{'word ' * 100}\n" * 1000))
    dump = Dump([tmp_path])
    fractions = [dump.fraction_read for _ in dump]
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.2 and fractions[999] == 0.5 and dump.fraction_read == 1


def test_text_formats_need_no_heavy_library(tmp_path):
    save(tmp_path, {"a.txt": "hi", "b.csv": "id,text\n1,hi", "c.jsonl": '{"text": "hi"}'})
    script = (
        "import sys; from tameez.dumps.reading import Dump; posts = list(Dump([sys.argv[1]]));"
        "print(len(posts), {'pandas', 'pyarrow', 'openpyxl', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "3 set()"


@pytest.mark.parametrize("name", ["array.json", "table.csv", "archive.zip"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    rows = [{"id_str": str(number), "full_text": f"post {number} " * 400} for number in range(2500)]
    if name == "archive.zip":
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            entries = json.dumps([{"tweet": row} for row in rows])
            archive.writestr("data/tweets.js", f"window.YTD.tweets.part0 = {entries}")
    else:
        table = "id,text\n" + "".join(f'{row["id_str"]},"{row["full_text"]}"\n' for row in rows)
        save(tmp_path, {name: table if name == "table.csv" else json.dumps(rows)})
    tracemalloc.start()
    try:
        count = sum(1 for _ in Dump([tmp_path / name]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == len(rows)
    assert peak < (tmp_path / name).stat().st_size * 0.6
