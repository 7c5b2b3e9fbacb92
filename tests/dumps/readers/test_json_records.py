"""Invented records in the shapes that X and its collectors write."""

import json

import pytest

from tameez.errors import TameezError

ID = "1790000000000000123"
CUT, ESCAPED, WHOLE = "RT @tea: chai &amp; bis…", "chai &amp; biscuits &amp;lt;3", "chai & biscuits &lt;3"
RETWEETED = {"type": "retweeted", "id": "5"}
V2_RETWEET = {"id": ID, "text": CUT, "referenced_tweets": [RETWEETED]}
SCRAPED = {"rest_id": "5", "legacy": {"full_text": ESCAPED}}
SCRAPED_NOTE = {"note_tweet": {"note_tweet_results": {"result": {"text": ESCAPED}}}}


def zeeschuimer(legacy, **more):
    return {
        "item_id": ID,
        "source_platform": "twitter.com",
        "data": {"rest_id": ID, "legacy": legacy, **more},
    }


SHAPES = {
    "v2 page": {"data": [V2_RETWEET], "includes": {"tweets": [{"id": "5", "text": ESCAPED}]}, "errors": [{}]},
    "v2 stream": {"data": {"id": ID, "text": ESCAPED}, "matching_rules": [{"id": "1"}]},
    "v2 long": {"data": [{"id": ID, "text": "chai…", "note_tweet": {"text": ESCAPED}}]},
    "v2 quote": {
        "data": [{"id": ID, "text": ESCAPED, "referenced_tweets": [{"type": "quoted", "id": "5"}]}],
        "includes": {"tweets": [{"id": "5", "text": "other"}]},
    },
    "v2 second spelling": {
        "data": [{"id": ID, "text": CUT, "referenced_posts": [RETWEETED]}],
        "includes": {"posts": [{"id": "5", "text": "chai…", "note_post": {"text": ESCAPED}}]},
    },
    "twarc2 flattened": {**V2_RETWEET, "referenced_tweets": [{**RETWEETED, "text": ESCAPED}]},
    "v1.1 search": {"statuses": [{"id": 1.79e18, "id_str": ID, "full_text": ESCAPED}], "search_metadata": {}},
    "v1.1 retweet": {
        "id_str": ID,
        "text": CUT,
        "retweeted_status": {"text": "chai…", "extended_tweet": {"full_text": ESCAPED}},
    },
    "archive entry": [{"tweet": {"id_str": ID, "full_text": ESCAPED}}],
    "snscrape": {"id": int(ID), "rawContent": CUT, "retweetedTweet": {"rawContent": ESCAPED}},
    "older snscrape": {"id": int(ID), "content": ESCAPED, "retweetedTweet": None},
    "zeeschuimer": zeeschuimer({"full_text": ESCAPED}),
    "zeeschuimer long": zeeschuimer({"full_text": "chai…"}, **SCRAPED_NOTE),
    "zeeschuimer retweet": zeeschuimer({"full_text": CUT, "retweeted_status_result": {"result": SCRAPED}}),
    "zeeschuimer deeper": zeeschuimer(
        {"full_text": CUT, "retweeted_status_result": {"result": {"tweet": SCRAPED}}}
    ),
    "own names": {"Tweet_ID": int(ID), "Tweet": WHOLE, "data": [{"text": "not this"}]},
    "own list": {"query": "tea", "found": [{"id": ID, "body": WHOLE}]},
    "mongo": {"id": {"$numberLong": ID}, "text": WHOLE},
    "pandas columns": {"id": {"0": int(ID)}, "text": {"0": WHOLE}},
    "pandas split": {"columns": ["id", "text"], "index": [0], "data": [[ID, WHOLE]]},
    "pandas values": [[ID, WHOLE]],
    "lists": {"id": [ID], "text": [WHOLE]},
    "keyed by id": {ID: {"text": WHOLE}},
    "nested": {"id": ID, "record": {"text": WHOLE, "lang": "en"}},
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_id_and_the_whole_text(read, shape, indent):
    result = read(json.dumps(shape, indent=indent))
    assert result.pairs == [(ID, WHOLE)]
    post = result.posts[0]
    assert {post.text_field, post.id_field} <= {None, *post.fields}


def test_a_retweet_whose_original_is_gone_keeps_its_cut_text(read):
    result = read(json.dumps({"data": [V2_RETWEET]}))
    assert result.texts == ["RT @tea: chai & bis…"]
    assert result.posts[0].fields == V2_RETWEET
    assert "cut short" in result.warned


def test_a_post_on_a_v2_page_names_its_author(read):
    author = {"id": "9", "username": "tea", "name": "Tea Club"}
    page = {
        "data": [{"id": "1", "text": "hi", "author_id": "9"}],
        "includes": {"users": [{**author, "n": 1}]},
    }
    assert read(json.dumps(page)).posts[0].fields["author"] == author


def test_notices_are_counted_and_are_no_posts(read):
    notices = [
        *({kind: {"id": 1}} for kind in ("delete", "limit", "scrub_geo", "status_withheld", "disconnect")),
        {"warning": {"code": "FALLING_BEHIND", "message": "the queue is filling up"}},
        {"errors": [{"message": "this stream was closed"}]},
        {"meta": {"result_count": 0}},
        {"data": [], "meta": {}},
        {"title": "Too Many Requests", "detail": "Too Many Requests", "type": "about:blank", "status": 429},
        {"id": "1", "action": "delete", "created_at": "2024-01-01"},
        {"data": [{"start": "a", "end": "b", "tweet_count": 3}]},
        {"data": {"id": "1", "name": "A B", "username": "ab", "description": "likes tea a lot"}},
    ]
    result = read("\n\n".join(map(json.dumps, [*notices, {"id_str": "1", "text": "hi"}])))
    assert (result.texts, result.notices) == (["hi"], len(notices))


def test_odd_texts(read):
    texts = [None, "", "null", 42, ["a"]]
    lines = [json.dumps({"id": number, "text": text}) for number, text in enumerate(texts)]
    result = read("\n".join([*lines, '{"id": 5}', '{"ID": 6, "Text": "hi"}']))
    assert result.texts == [None, "", "null", "42", None, None, "hi"]
    assert result.ids == list("0123456")
    assert result.broken == ["posts:5", "posts:6"]


def test_bare_strings_and_rows(read):
    assert read('["one", null, "two"]').texts == ["one", None, "two"]
    assert read('"one"\n"two\\n"\n', "x.jsonl").texts == ["one", "two\n"]
    assert read('["11", "good day"]\n["12", "bad day"]\n').pairs == [("11", "good day"), ("12", "bad day")]


def test_a_field_asked_for_holds_after_a_long_broken_start(read):
    lines = '{"said": \n' * 300 + '{"said": "this", "text": "not this"}'
    assert read(lines, "x.jsonl", text_column="said").texts == [None] * 300 + ["this"]


def test_fields_can_be_asked_for(read):
    tweet = json.dumps({"id_str": "1", "text": "hi", "user": {"id": 9, "description": "likes tea"}})
    assert read(tweet, text_column="user.description", id_column="user.id").pairs == [("9", "likes tea")]
    assert read(json.dumps(SHAPES["v1.1 retweet"]), text_column="text").texts == [WHOLE]
    for wrong in ("nope", "content"):
        with pytest.raises(TameezError, match=f"no column '{wrong}'"):
            read(tweet, text_column=wrong)


A, B, C = ({"text": text} for text in ("good day", "bad day", "no day"))
BOTH = ["good day", "bad day"]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([{"status": 200, "message": "all is well", "data": [A, B]}], BOTH),
        ([{"train": [A], "test": [B, C]}], [*BOTH, "no day"]),
        ([{"tweets": [A], "replies": [B], "errors": [{"message": "gone"}]}], BOTH),
        ([{ID: "good day", ID[::-1]: "bad day"}], BOTH),
        ([{"id": 1, "said": "good day", "items": []}, {"id": 2, "said": "bad day", "items": ["a b"]}], BOTH),
        (
            [{"id": 1, "name": "A", "username": "a", "tweet": text} for text in ("good day", None, 100)],
            ["good day", None, "100"],
        ),
        ([A, {"text": None, "results": []}], ["good day", None]),
    ],
)
def test_no_post_is_lost_to_what_stands_beside_it(read, values, texts):
    result = read("\n".join(map(json.dumps, values)))
    assert (result.texts, result.notices) == (texts, 0)


def test_posts_inside_a_post_are_warned_of(read):
    result = read(json.dumps({"id": 1, **A, "replies": [B]}))
    assert result.texts == ["good day"]
    assert "under 'replies', were not read" in result.warned


@pytest.mark.parametrize(
    "post",
    [
        {"message": "the bus is late", "comments": {"data": [{"message": "you fool"}]}},
        {
            "snippet": {"text": "the bus is late"},
            "replies": {"comments": [{"snippet": {"text": "you fool"}}]},
        },
        {"description": "the bus is late", "comments": [{"text": "you fool"}]},
    ],
)
def test_unread_replies_are_named_however_they_are_nested(read, post):
    assert "were not read" in read(json.dumps({"id": "1", **post})).warned


def test_a_title_is_read_however_late_it_comes(read):
    records = [*[{"body": "the bus is late"}] * 300, {"title": "you fool", "selftext": "see the title"}]
    *_, comment, submission = read("\n".join(map(json.dumps, records))).posts
    assert not comment.texts
    assert [post.text for post in submission.by_column()] == ["see the title", "you fool"]


def test_an_unread_reply_column_is_named(read):
    result = read(json.dumps([{"text": "the bus is late", "reply": "so walk, you fool", "answer": "B"}]))
    assert "'text', and 'reply' went unread" in result.warned
