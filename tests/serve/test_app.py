import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests

from tameez.serve import gate

TEXTS = ["good morning", "🏏 That is a stupid idea.", "कल का मैच ज़बरदस्त था", "இன்று வானிலை", " ", None]
ONE = {"texts": ["good morning"]}


def refusal(reply):
    error = reply.json()["error"]
    assert error["code"] == reply.status_code
    return f"{reply.status_code} {error['status']}: {error['message']}"


def test_replies_are_the_librarys_records(serve, detoxifier):
    server = serve()
    assert server.post("/v1/detox", {"texts": TEXTS}).json() == {
        "results": [result.to_dict() for result in detoxifier.detox_many(TEXTS)]
    }
    assert server.post("/v1/classify", {"texts": TEXTS}).json()["results"] == [
        {name: value for name, value in result.to_dict().items() if name not in ("output", "edits")}
        for result in detoxifier.classify_many(TEXTS)
    ]
    assert server.post("/v1/detox", {"texts": []}).json() == {"results": []}
    half, long = server.post("/v1/detox", {"texts": ["half \ud83c", "क" * 100_001]}).json()["results"]
    assert (half["text"], long["reason"]) == ("half \ufffd", "too_long")


def test_health_and_openapi_need_no_key(serve, detoxifier):
    url = serve(api_key="sesame").url
    health = requests.get(f"{url}/health").json()
    assert (health["status"], list(health["thresholds"])) == ("ok", detoxifier.labels)
    api = requests.get(f"{url}/openapi.json").json()
    assert set(api["paths"]) == {"/health", "/v1/detox", "/v1/classify", "/v1alpha1/comments:analyze"}
    detox = api["paths"]["/v1/detox"]["post"]
    assert (set(detox["responses"]), detox["security"]) == ({"200", "4XX", "5XX"}, [{"HTTPBearer": []}])
    assert set(api["components"]["schemas"]["Result"]["properties"]) == set(detoxifier.detox("a").to_dict())


def test_a_bad_request_is_explained_and_not_quoted(serve):
    server = serve(max_texts=2, max_bytes=5000)
    for body, expected in [
        (b"", "400 INVALID_ARGUMENT: The body: Field required"),
        (b'{"texts": [mango', "400 INVALID_ARGUMENT: The body is not JSON (at character 11)"),
        (b'{"texts": ["mango\xff"]}', "400 INVALID_ARGUMENT: The body is not JSON in UTF-8"),
        (b"[" * 4000, "400 INVALID_ARGUMENT: The body is not JSON"),
        (b'{"text": "mango"}', "400 INVALID_ARGUMENT: texts: Field required"),
        (b'{"texts": "mango"}', "400 INVALID_ARGUMENT: texts: Input should be a valid list"),
        (b'{"texts": ["a", ["mango"]]}', "400 INVALID_ARGUMENT: texts.1: Input should be a valid string"),
        (b'{"texts": ["a", "b", "mango"]}', "413 INVALID_ARGUMENT: There are 3 texts. Send at most 2"),
        (b"mango" * 1001, "413 INVALID_ARGUMENT: The body is over the limit of 5,000 bytes"),
        (iter([b"mango" * 600] * 2), "413 INVALID_ARGUMENT: The body is over the limit"),  # with no length
    ]:
        message = refusal(server.post("/v1/detox", data=body))
        assert message.startswith(expected)
        assert "mango" not in message
    assert server.post("/v1/detox", data=b'{"texts": ["a", "b"]}'.ljust(5000)).ok
    assert refusal(server.post("/v2/detox", ONE)).startswith("404 NOT_FOUND")
    assert refusal(requests.get(f"{server.url}/v1/detox")).startswith("405")


def test_a_body_far_over_the_limit_still_gets_its_reply(serve):
    assert refusal(serve().post("/v1/detox", {"texts": ["x" * 20_000_000]})).startswith("413")


def test_a_body_that_never_ends_is_given_up(serve, monkeypatch):
    monkeypatch.setattr(gate, "_SECONDS_FOR_A_BODY", 0.05)
    with socket.create_connection(("127.0.0.1", urlsplit(serve().url).port), timeout=60) as connection:
        connection.sendall(b"POST /v1/detox HTTP/1.1\r\nHost: x\r\nContent-Length: 50\r\n\r\n{")
        assert connection.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize("path", ["/v1/detox", "/v1/classify", "/v1alpha1/comments:analyze"])
def test_the_key_guards_every_model(serve, path):
    server = serve(api_key="sesame")
    body = ONE | {"comment": {"text": "hello"}, "requestedAttributes": {"TOXICITY": {}}}
    assert refusal(server.post(path, body)).startswith("401 UNAUTHENTICATED: This server needs an API key")
    for key, expected in [("sesame", 200), ("sesam", 401), ("sésame", 401), ("", 401)]:
        for way in (
            {"headers": {"Authorization": f"Bearer {key}"}},
            {"headers": {"X-Goog-Api-Key": key}},
            {"params": {"key": key}},
        ):
            assert server.post(path, body, **way).status_code == expected


def test_many_clients_each_get_their_own_results(serve, detoxifier):
    server = serve(threads=4)
    batches = [[f"bus {n} is late", f"route {n} is a stupid idea"][: 1 + n % 2] for n in range(64)]
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda texts: server.post("/v1/detox", {"texts": texts}).json(), batches))
    assert [reply["results"] for reply in replies] == [
        [result.to_dict() for result in detoxifier.detox_many(texts)] for texts in batches
    ]


def test_no_post_or_key_reaches_the_log_even_in_a_failure(serve, troubled, caplog, capfd):
    server, fruit = serve(troubled, api_key="sesame"), "mango"
    server.post("/v1/classify?key=sesame", {"texts": [fruit]})
    server.post(f"/{fruit}?key=sesame", {"texts": fruit})
    failed = server.post("/v1/classify?key=sesame", {"texts": [f"fail {fruit}"]})
    assert refusal(failed).startswith("500 INTERNAL")
    server.stop()
    everything = "\n".join([*server.log, caplog.text, *capfd.readouterr(), failed.text])
    assert all(line in everything for line in ("POST /v1/classify 200", "POST - 404", "ValueError"))
    assert fruit not in everything
    assert "sesame" not in everything
