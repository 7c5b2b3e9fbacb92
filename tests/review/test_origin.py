import json
from datetime import UTC, date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.review.origin import origin_of
from tameez.review.times import Timeline, parse_time

ID = "1785610000000000000"  # from 1 May 2024
ON_X = f"https://x.com/i/web/status/{ID}"
V1 = {"user": {"name": "Ravi K", "screen_name": "ravi"}, "created_at": "Wed May 01 10:00:00 +0000 2024"}
TEN = "2024-05-01 10:00:00"


@pytest.mark.parametrize(
    ("fields", "author", "when", "link"),
    [
        (V1, "ravi", f"{TEN} UTC", ON_X),
        (V1 | {"user": json.dumps(V1["user"])}, "ravi", f"{TEN} UTC", ON_X),
        (
            {"author_id": "9", "author": {"username": "ravi"}, "created_at": f"{TEN}.000Z"},
            "ravi",
            f"{TEN} UTC",
            ON_X,
        ),
        ({"author_id": "9", "url": "https://example.com/shared"}, "9", None, ON_X),
        (
            {"author.username": "ravi", "Created At": datetime(2024, 5, 1, 10, tzinfo=UTC)},
            "ravi",
            f"{TEN} UTC",
            ON_X,
        ),
        (
            {"User Name": "@ravi", "url": f"https://x.com/ravi/status/{ID}"},
            "ravi",
            None,
            f"https://x.com/ravi/status/{ID}",
        ),
        ({"username": "ravi", "date": date(2024, 5, 1), "time": time(10)}, "ravi", TEN, ON_X),
        (
            {"author": "ravi", "created_utc": 1400000000.0, "permalink": "/r/pune/1"},
            "ravi",
            "2014-05-13 16:53:20 UTC",
            "https://www.reddit.com/r/pune/1",
        ),
        ({"sender_name": "Ravi", "timestamp_ms": 1400000000000}, "Ravi", "2014-05-13 16:53:20 UTC", None),
        (
            {"sender": "Ravi", "date": "01/02/23", "time": "9:05\u202fpm"},
            "Ravi",
            "01/02/23 9:05\u202fpm",
            None,
        ),
        ({"from": "Ravi", "date": "Jan 5, 2023 · 3:00 PM UTC"}, "Ravi", "2023-01-05 15:00:00 UTC", None),
        ({"author": "[deleted]", "time": 12, "date": "soon", "url": "javascript:alert(1)"}, None, None, None),
    ],
)
def test_the_author_time_and_link_are_found_in_each_kind_of_dump(result, fields, author, when, link):
    origin = origin_of(result("a post", id=ID), fields)
    assert (origin.author, origin.time, origin.link) == (author, when, link)


def test_a_repost_is_told_from_the_author_s_own_words(result):
    reposts = [{"retweeted_status": V1}, {"referenced_tweets": '[{"type": "retweeted", "id": "1"}]'}]
    others = [{"retweeted_status": None}, {"referenced_tweets": [{"type": "quoted"}]}]
    assert [origin_of(result("a post"), each).is_repost for each in reposts + others] == [
        True,
        True,
        False,
        False,
    ]


def timeline(*times):
    counted = Timeline()
    for each in times:
        counted.add(parse_time(each), is_abusive=True, is_grave=False)
    unit, periods = counted.periods()
    return unit, len(periods), {each.name: each.posts for each in periods if each.posts}, counted.is_ambiguous


def test_the_unit_fits_the_span_and_gaps_are_kept():
    assert timeline(f"{TEN}+05:30", f"{TEN}Z")[:3] == (
        "hour",
        7,
        {"2024-05-01 04:00": 1, "2024-05-01 10:00": 1},
    )
    assert timeline(TEN, "2024-05-09 01:00")[:2] == ("day", 9)
    assert timeline(TEN, "2024-09-01")[:3] == ("week", 18, {"2024-04-29": 1, "2024-08-26": 1})
    assert timeline(TEN, "2022-05-31")[:2] == ("month", 25)
    assert timeline(TEN, "2010-01-01")[:2] == ("year", 15)
    every_hour = [str(1714521600 + 3600 * hour) for hour in range(24 * 30)]
    assert timeline(*every_hour)[:3] == ("day", 30, {f"2024-05-{day:02}": 24 for day in range(1, 31)})


def test_the_order_of_day_and_month_comes_from_the_whole_dump():
    assert timeline("05/01/2024", "05/13/2024")[2:] == ({"2024-05-01": 1, "2024-05-13": 1}, False)
    assert timeline("1.5.24", "13.5.24")[2:] == ({"2024-05-01": 1, "2024-05-13": 1}, False)
    assert timeline("01/05/2024", "02/05/2024")[2:] == ({"2024-05-01": 1, "2024-05-02": 1}, True)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0123456789/-:+. TZ", "2024", "99", "May", "pm", "IST", "१", "e", "nan"]),
        max_size=14,
    )
)
def test_any_cell_is_a_time_or_none(parts):
    found = parse_time("".join(parts))
    assert found is None or (str(found) and any(1989 <= each.year <= 2100 for each in found.readings if each))
