import json
import logging
import time
from datetime import datetime

import pytest

from tameez.collect import connection
from tameez.collect.search import search
from tameez.errors import TameezError


@pytest.mark.parametrize(
    ("limit", "bought"), [(1, 10), (10, 10), (37, 37), (101, 101), (209, 209), (300, 300)]
)
def test_no_more_is_bought_than_the_limit_or_one_smallest_page(x, output, saved, limit, bought):
    assert search("rain", output, max_posts=limit).posts == x.served == bought
    assert saved() == [x.post(number) for number in range(bought)]


@pytest.mark.parametrize("available", [0, 130])
def test_a_search_that_ran_dry_is_not_bought_again(x, output, available):
    x.available = available
    assert search("rain", output, max_posts=500).exhausted
    requests = len(x.reads)
    assert search("rain", output, max_posts=500, resume=True).posts == available
    assert len(x.reads) == requests


def test_pages_are_kept_whole(x, output):
    page = {
        "data": [{"id": "2", "text": "RT @a: cut \ud83d", "referenced_tweets": [{"id": "1"}]}],
        "includes": {"tweets": [{"id": "1", "text": "whole"}]},
        "errors": [{"title": "Not Found Error"}],
        "meta": {"result_count": 1},
    }
    x.faults = [(200, page)]
    assert search("rain", output, max_posts=10).referenced == 1
    assert json.loads(output.read_bytes()) == page


def test_long_posts_are_always_asked_for_and_originals_only_with_retweets(x, tmp_path):
    search("rain", tmp_path / "a.jsonl", max_posts=10)
    search("rain -is:retweet", tmp_path / "b.jsonl", max_posts=10)
    assert [read.get("expansions") for read in x.reads] == ["referenced_tweets.id", None]
    assert all("note_tweet" in read["tweet.fields"] for read in x.reads)


def test_times_are_sent_in_utc(x, output):
    since, until = datetime(2026, 3, 1), datetime.fromisoformat("2026-03-02T05:30+05:30")
    search("rain", output, max_posts=10, since=since, until=until)
    assert (x.reads[0]["start_time"], x.reads[0]["end_time"]) == (
        "2026-03-01T00:00:00Z",
        "2026-03-02T00:00:00Z",
    )


def test_an_empty_page_is_not_the_end_but_a_repeated_one_is(x, output):
    x.faults = [(200, {"meta": {"next_token": "5"}})] * 2
    with pytest.raises(TameezError, match="same pages again"):
        search("rain", output, max_posts=10)
    assert search("rain", output, max_posts=10, resume=True).posts == 10


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((400, {"errors": [{"message": "Unknown operator"}], "detail": "Invalid"}), "Unknown operator"),
        ((401, {"title": "Unauthorized"}), "401.*X_BEARER_TOKEN"),
        ((402, {"title": "CreditsDepleted"}), "402.*Add credit"),
        ((403, b"<html>"), "403.*developer console"),
        ((429, {"title": "UsageCapExceeded"}), "usage cap.*429"),
        ((429, {}, [("x-rate-limit-reset", "99999999999")]), "429.*try later"),
        ((302, b"", [("Location", "/elsewhere")]), "302"),
        ((200, {"errors": [{"detail": "Rules too broad"}]}), "Rules too broad"),
        ((200, []), "no page of results"),
    ],
)
def test_what_waiting_cannot_mend_is_explained_at_once(x, output, fault, message):
    x.faults = [fault]
    with pytest.raises(TameezError, match=message):
        search("rain", output, max_posts=10)
    assert len(x.reads) == 1
    assert search("rain", output, max_posts=10).posts == 10  # nothing is left in the way of a new try


def test_passing_faults_are_waited_out(x, output, waits, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT", 0.5)
    x.faults = [(503, b""), "drop", "hang", (200, b"<html>"), None, (500, {})]
    assert search("rain", output, max_posts=200).posts == 200
    assert waits == [5, 10, 20, 40, 5]


def test_a_rate_limit_is_waited_out_until_its_reset(x, output, waits):
    x.faults = [(429, {}, [("x-rate-limit-reset", str(int(time.time()) + 600))])]
    search("rain", output, max_posts=10)
    assert waits == [pytest.approx(600, abs=30)]


@pytest.mark.parametrize("headers", [[], [("x-rate-limit-reset", "soon")]])
def test_a_rate_limit_without_a_reset_time_ends_after_seven_tries(x, output, waits, headers):
    x.faults = [(429, {}, headers)] * 50
    with pytest.raises(TameezError, match=r"429.*Gave up after 7 tries"):
        search("rain", output, max_posts=10)
    assert waits == [60, 60, 60, 60, 80, 160]


def test_the_token_reaches_no_log_message_or_file(x, output, caplog):
    caplog.set_level(logging.DEBUG)
    search("rain", output, max_posts=10)
    x.faults = [(status, {"detail": f"Bearer {x.token}"}) for status in (500, 401)]
    messages = []
    with pytest.raises(TameezError, match=r"Bearer \[token\]") as raised:
        search("rain", output, max_posts=20, resume=True, report=messages.append)
    assert "Making API request" in caplog.text
    files = [file.read_text(encoding="utf-8") for file in output.parent.iterdir()]
    assert x.token not in "".join([caplog.text, str(raised.value), *messages, *files])


@pytest.mark.parametrize("written", [" {}\r\n", '"{}"', "Bearer {}"])
def test_a_token_works_however_it_was_pasted(x, output, monkeypatch, written):
    monkeypatch.setenv("X_BEARER_TOKEN", written.format(x.token))
    assert search("rain", output, max_posts=10).posts == 10


@pytest.mark.parametrize(("token", "message"), [("", "no token"), ("half\nsecret", "Copy it again")])
def test_an_unusable_token_is_refused_without_being_shown(output, monkeypatch, token, message):
    monkeypatch.setenv("X_BEARER_TOKEN", token)
    with pytest.raises(TameezError, match=message) as raised:
        search("rain", output, max_posts=10)
    assert "secret" not in str(raised.value)


def test_an_address_without_a_scheme_is_refused(x, output, monkeypatch):
    monkeypatch.setenv("TAMEEZ_X_API", f"127.0.0.1:{x.server_port}")
    with pytest.raises(TameezError, match="must be an https"):
        search("rain", output, max_posts=10)


def test_a_query_too_long_costs_nothing(x, output):
    with pytest.raises(TameezError, match="513 characters"):
        search("a" * 513, output, max_posts=10)
    assert not x.reads
