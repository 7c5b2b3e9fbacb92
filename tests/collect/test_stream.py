import pytest

from tameez.collect import connection
from tameez.collect import stream as streaming
from tameez.collect.stream import stream
from tameez.errors import TameezError

KEEP_ALIVE = b"\r\n"
GOODBYE = b'{"errors": [{"title": "operational-disconnect"}]}\r\n'


def test_it_stops_at_the_limit_and_takes_its_rule_away(x, output, saved):
    x.connections = [[0, KEEP_ALIVE, *range(1, 50)]]
    assert stream("#rain", output, max_posts=3).posts == 3
    assert saved() == [x.post(number) for number in range(3)]
    assert (x.rules_when_streaming, x.rules) == (["#rain"], [])


@pytest.mark.parametrize("ending", [[], ["drop"], ["hang"], [b'{"data": {"id'], [GOODBYE, 99]])
def test_it_reconnects_however_a_connection_ends(x, output, saved, waits, monkeypatch, ending):
    monkeypatch.setattr(connection, "TIMEOUT", 0.5)
    x.connections = [[0, *ending], [1, *ending], [2]]
    stream("#rain", output, max_posts=3)
    assert saved() == [x.post(number) for number in range(3)]
    assert waits == [5, 5]


def test_connections_that_bring_nothing_are_given_up(x, output):
    x.connections = [[KEEP_ALIVE, GOODBYE]] * 50
    with pytest.raises(TameezError, match=r"operational-disconnect.*Gave up after 7 tries"):
        stream("#rain", output, max_posts=1)
    assert (len(x.reads), x.rules) == (7, [])


def test_quiet_connections_that_lasted_are_no_failures(x, output, monkeypatch):
    monkeypatch.setattr(streaming, "STABLE_SECONDS", -1)
    x.connections = [*[[KEEP_ALIVE]] * 10, [0]]
    assert stream("#rain", output, max_posts=1).posts == 1


@pytest.mark.parametrize("status", [401, 402, 403])
def test_a_refusal_is_not_retried(x, output, status):
    x.faults = [(status, {"detail": "Not today"})]
    with pytest.raises(TameezError, match=f"HTTP {status}: Not today"):
        stream("#rain", output, max_posts=1)
    assert len(x.reads) == 1


@pytest.mark.parametrize(
    ("body", "remaining", "expected"),
    [({"connection_issue": "TooManyConnections"}, 48, 5), ({}, 48, 60), ({}, 0, 900)],
)
def test_only_a_used_up_quota_waits_for_its_reset(x, output, waits, monkeypatch, body, remaining, expected):
    monkeypatch.setattr("tameez.collect.failures.time", lambda: 1001)
    headers = [("x-rate-limit-remaining", remaining), ("x-rate-limit-reset", 1900)]
    x.faults, x.connections = [(429, body, headers)], [[0]]
    assert stream("#rain", output, max_posts=1).posts == 1
    assert waits == [expected]


def test_a_stream_that_stays_open_elsewhere_is_named(x, output):
    x.faults = [(429, {"connection_issue": "TooManyConnections"})] * 7
    with pytest.raises(TameezError, match=r"another stream open.*Stop other collectors"):
        stream("#rain", output, max_posts=1)


def test_other_rules_are_deleted_only_on_request(x, output):
    x.rules, x.connections = [{"id": "1", "value": "cricket"}], [[0]]
    with pytest.raises(TameezError, match=r"'cricket'.*--replace-rules"):
        stream("#rain", output, max_posts=1)
    assert (len(x.rules), x.reads) == (1, [])
    stream("#rain", output, max_posts=1, replace_rules=True)
    assert x.rules_when_streaming == ["#rain"]


def test_the_users_own_copy_of_the_rule_is_used_and_left(x, output):
    x.rules, x.connections = [{"id": "1", "value": "#rain"}], [[0]]
    stream("#rain", output, max_posts=1)
    assert (x.rules_when_streaming, x.rules) == (["#rain"], [{"id": "1", "value": "#rain"}])


def test_a_rule_that_x_rejects_is_explained(output):
    with pytest.raises(TameezError, match="Unmatched bracket"):
        stream("(rain", output, max_posts=1)


def test_a_full_collection_does_not_connect_again(x, output):
    x.connections = [[0], [1]]
    stream("#rain", output, max_posts=1)
    assert stream("#rain", output, max_posts=1, resume=True).posts == len(x.reads) == 1
