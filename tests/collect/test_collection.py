import json

import pytest

from tameez.collect.search import search
from tameez.errors import TameezError


@pytest.mark.parametrize(("bytes_lost", "bought"), [(0, 300), (1, 300), (2, 400), (700, 400)])
def test_resuming_a_cut_file_loses_and_repeats_no_post(x, output, saved, bytes_lost, bought):
    search("rain", output, max_posts=200)
    output.write_bytes(output.read_bytes()[: -bytes_lost or None])
    search("rain", output, max_posts=300, resume=True)
    assert saved() == [x.post(number) for number in range(300)]
    assert x.served == bought


@pytest.mark.parametrize(
    ("query", "resume", "state", "message"),
    [
        ("rain", False, None, "Add --resume"),
        ("snow", True, None, "started with query 'rain', not 'snow'"),
        ("rain", True, json.dumps({"format_version": 2}), "newer tameez"),
        ("rain", True, "{", "missing or damaged"),
    ],
)
def test_paid_posts_are_never_overwritten_or_mixed(x, output, query, resume, state, message):
    search("rain", output, max_posts=10)
    before = output.read_bytes()
    if state:
        output.with_name(".posts.jsonl.state").write_text(state, encoding="utf-8")
    with pytest.raises(TameezError, match=message):
        search(query, output, max_posts=20, resume=resume)
    assert (output.read_bytes(), x.served) == (before, 10)


def test_a_line_that_is_no_reply_is_named(output):
    search("rain", output, max_posts=10)
    output.write_bytes(output.read_bytes() + b"a note\n")
    with pytest.raises(TameezError, match="Line 2 of"):
        search("rain", output, max_posts=20, resume=True)


def test_two_runs_cannot_share_a_file(output):
    def start_another(posts):
        search("rain", output, max_posts=20, resume=True)

    with pytest.raises(TameezError, match="Another run"):
        search("rain", output, max_posts=10, progress=start_another)


@pytest.mark.parametrize(
    ("name", "message"), [("posts.csv", r"Name a \.jsonl"), ("file/a.jsonl", "Cannot write")]
)
def test_an_unusable_output_costs_nothing(x, tmp_path, name, message):
    (tmp_path / "file").touch()
    with pytest.raises(TameezError, match=message):
        search("rain", tmp_path / name, max_posts=10)
    assert not x.reads
