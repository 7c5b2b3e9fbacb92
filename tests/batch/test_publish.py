import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tameez.errors import TameezError
from tameez.text.spans import Span


@pytest.fixture
def posts(write_dump):
    texts = ["@asha call 98765 43210", "the damn bus t.co/x1", "pay up or else", ""]
    return write_dump(
        {"id": str(10**18 + n), "text": text, "copy": {"of": text}, "by": "@ravi", "views": "123456789"}
        for n, text in enumerate(texts)
    )


def test_only_masked_civil_posts_are_published(run, posts, tmp_path, read_jsonl):
    summary = run(posts, tmp_path / "out.jsonl", publish=True)
    assert read_jsonl(tmp_path / "out.jsonl") == [
        {"id": "1", "status": "clean", "output": "[user] call [phone]"},
        {"id": "2", "status": "rewritten", "output": "the bus [url]"},
    ]
    assert (summary.counts["read"], summary.output["rows"]) == (4, 2)


def test_kept_columns_are_masked_and_hold_no_copy_of_the_abuse(run, posts, tmp_path):
    run(posts, tmp_path / "out.csv", publish=True, keep=["by", "views", "copy"])
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).to_dict("records")[1] == {
        "by": "[user]",
        "views": "123456789",
        "copy": '{"of": ""}',
        "tameez_id": "2",
        "tameez_status": "rewritten",
        "tameez_output": "the bus [url]",
    }


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx", "out.parquet"])
@pytest.mark.parametrize(("column", "message"), [("Text", "original text"), ("veiws", "lacks.*views")])
def test_a_wrong_keep_is_refused(run, posts, tmp_path, name, column, message):
    with pytest.raises(TameezError, match=message):
        run(posts, tmp_path / name, publish=True, keep=[column])
    assert list(tmp_path.iterdir()) == [posts]


def test_a_misspelt_keep_is_refused_early(run, write_dump, tmp_path, stand_in):
    model = stand_in()
    with pytest.raises(TameezError, match="lacks"):
        run(write_dump([{"text": "a b"}] * 1500), tmp_path / "o.jsonl", model=model, publish=True, keep=["x"])
    assert 1000 <= model.scored < 1200


def test_nothing_fit_to_publish_gives_an_empty_table(run, write_dump, tmp_path):
    run(write_dump([{"text": "pay up or else"}]), tmp_path / "out.parquet", publish=True)
    assert pd.read_parquet(tmp_path / "out.parquet").shape == (0, 3)


def test_a_kept_phone_number_is_masked_though_it_is_a_bare_number(run, write_dump, tmp_path):
    fields = {
        "a": 9876543210,
        "b": "919876543210",
        "c": 9876543210.0,
        "Phone": 2025550143,
        "time": 1700000000,
    }
    dump = write_dump([{"text": "a fine day", **fields}])
    run(dump, tmp_path / "out.parquet", publish=True, keep=[*"abc", "phone", "time"])
    assert list(pd.read_parquet(tmp_path / "out.parquet").iloc[0, :5]) == [*["[phone]"] * 4, 1700000000]


def test_a_cut_or_escaped_copy_of_the_abuse_is_not_kept(run, write_dump, tmp_path, read_jsonl):
    post = {
        "full_text": "the damn bus & train are late",
        "text": "RT @a: The damn bus &amp; train…",
        "on": "bus",
    }
    run(write_dump([post]), tmp_path / "out.jsonl", publish=True, keep=["text", "on"])
    assert read_jsonl(tmp_path / "out.jsonl")[0]["meta"] == {"text": "", "on": "bus"}


QUOTED = {
    "text": "pay up or else",
    "lang": "en",
    "user": {"name": "Meera Nair", "screen_name": "meera_n", "id": 77, "followers_count": 5},
    "entities": {"userMentions": [{"screenName": "asha"}]},
}
QUOTED_PUBLISHED = {
    "text": "",
    "lang": "en",
    "user": {"name": "[user]", "screen_name": "[user]", "id": "[user]", "followers_count": 5},
    "entities": {"userMentions": [{"screenName": "[user]"}]},
}


@pytest.mark.parametrize(
    ("value", "published"),
    [
        (QUOTED, QUOTED_PUBLISHED),
        (json.dumps(QUOTED), json.dumps(QUOTED_PUBLISHED)),
        (repr(QUOTED), json.dumps(QUOTED_PUBLISHED)),
        (json.dumps(QUOTED)[:-9], ""),
        (["the damn rain", "the rain"], ["", "the rain"]),
        ("pay up \\u006f\\u0072\\u0020\\u0065\\u006c\\u0073\\u0065", ""),
        ("Ravi Rao on buses, /people/ravi_r/1", "[user] on buses, /people/[user]/1"),
        ("432187652109", "[id]"),
        ("Wed Oct 10 20:19:24 +0000 2018", "Wed Oct 10 20:19:24 +0000 2018"),
    ],
)
def test_a_kept_value_holds_no_abuse_and_no_name(run, write_dump, tmp_path, read_jsonl, value, published):
    post = {"text": "a fine day", "kept": value, "Posted By": "Ravi Rao", "author": {"handle": "ravi_r"}}
    run(write_dump([post]), tmp_path / "out.jsonl", publish=True, keep=["kept", "Posted By"])
    assert read_jsonl(tmp_path / "out.jsonl")[0]["meta"] == {"kept": published, "Posted By": "[user]"}


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_masked_post_is_published_without_its_spans_or_original(run, stand_in, write_dump, tmp_path, name):
    class Masks(stand_in):
        def detox_many(self, texts):
            for result in super().detox_many(texts):
                masked = replace(
                    result, status="masked", output="@asha ****", spans=[Span(6, 10, "offensive")]
                )
                yield masked if result.text == "@asha darn" else result

    dump = write_dump([{"text": "@asha darn", "copy": "RT: @asha darn"}])
    run(dump, tmp_path / name, model=Masks(), publish=True, keep=["copy"])
    published = (tmp_path / name).read_text(encoding="utf-8")
    assert "masked" in published and "[user] ****" in published
    assert not any(word in published for word in ("darn", "asha", "spans", "offensive"))


def test_no_text_column_of_several_can_be_kept(run, write_dump, tmp_path):
    dump = write_dump([{"headline": "a fine day", "story": ""}])
    with pytest.raises(TameezError, match="--keep story would publish the original"):
        run(dump, tmp_path / "out.csv", publish=True, keep=["story"], text_column=["headline", "story"])


def test_no_author_is_kept_under_a_site_s_own_name_for_one(run, write_dump, tmp_path, read_jsonl):
    people = dict.fromkeys(["channelTitle", "login", "acct", "nick", "speaker", "participants"], "Ravi Rao")
    run(write_dump([{"text": "a fine day", **people}]), tmp_path / "o.jsonl", publish=True, keep=[*people])
    assert read_jsonl(tmp_path / "o.jsonl")[0]["meta"] == dict.fromkeys(people, "[user]")


def test_no_author_is_kept_in_a_parquet_map(run, tmp_path, read_jsonl):
    pairs = [("user", "ravi_r"), ("page", "by ravi_r"), ("lang", "en")]
    about = pa.array([pairs], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"text": ["a fine day"], "about": about}), tmp_path / "in.parquet")
    run(tmp_path / "in.parquet", tmp_path / "o.jsonl", publish=True, keep=["about"])
    kept = dict(read_jsonl(tmp_path / "o.jsonl")[0]["meta"]["about"])
    assert kept == {"user": "[user]", "page": "by [user]", "lang": "en"}
