"""With Google's own client, which is always given the local server's address."""

import json
import re

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from tameez import Detoxifier
from tameez.corpora.datasets import AnnotatedPosts
from tameez.runtime.classifier import Classifier

RUDE = "That is a stupid idea."
TAMIL = "இன்று வானிலை நன்றாக உள்ளது"


def build(server, key="sesame"):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    )


def call_of(client, text, attributes=("TOXICITY",), **fields):
    asked = attributes if isinstance(attributes, dict) else {name: {} for name in attributes}
    return client.comments().analyze(body={"comment": {"text": text}, "requestedAttributes": asked} | fields)


def client_of(server, key="sesame"):
    client = build(server, key)

    def analyze(*arguments, **fields):
        request = call_of(client, *arguments, **fields)
        assert request.uri.startswith(server.url)
        with client:
            return request.execute()

    return analyze


def in_a_batch(server, texts, key="sesame"):
    """The reply or the error for each id of `texts`."""
    replies = {}
    with build(server, key) as client:
        batch = client.new_batch_http_request(
            lambda name, reply, error: replies.update({name: error or reply})
        )
        for name, text in texts.items():
            batch.add(call_of(client, text), request_id=name)
        batch.execute()
    return replies


@pytest.fixture
def analyze(serve):
    return client_of(serve(api_key="sesame"))


def refused(call, *arguments, **fields):
    with pytest.raises(HttpError) as caught:
        call(*arguments, **fields)
    error = json.loads(caught.value.content)["error"]
    assert (caught.value.status_code, caught.value.reason) == (error["code"], error["message"])
    return error


def test_attributes_are_our_labels(analyze, detoxifier):
    labels = {"TOXICITY": "offensive", "IDENTITY_ATTACK": "hate", "THREAT": "threat"}
    scores = detoxifier.classify(RUDE).scores
    assert len({scores[label] for label in labels.values()}) == 3
    expected = {name: {"value": scores[label], "type": "PROBABILITY"} for name, label in labels.items()}
    ignored = {"doNotStore": True, "sessionId": "1", "context": {"entries": [{"text": "hello"}]}}
    assert analyze(RUDE, list(labels), clientToken="c-7", **ignored) == {
        "attributeScores": {
            name: {"summaryScore": score, "spanScores": [{"begin": 0, "end": 22, "score": score}]}
            for name, score in expected.items()
        },
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "c-7",
    }


def test_an_attribute_without_a_model_is_refused_or_dropped(analyze):
    error = refused(analyze, RUDE, ["TOXICITY", "FLIRTATION"])
    assert (error["code"], error["status"], error.get("details")) == (400, "INVALID_ARGUMENT", None)
    assert "'FLIRTATION'" in error["message"]
    kept = analyze(RUDE, ["TOXICITY", "FLIRTATION"], dropUnsupportedAttributes=True)
    assert list(kept["attributeScores"]) == ["TOXICITY"]
    assert analyze(RUDE, ["FLIRTATION"], dropUnsupportedAttributes=True)["attributeScores"] == {}


def test_a_classifier_offers_only_its_own_labels(serve, tiny_classifier):
    analyze = client_of(serve(Detoxifier(tiny_classifier)))
    assert "has models for: TOXICITY." in refused(analyze, RUDE, ["THREAT"])["message"]


def test_other_attributes_come_from_outputs_of_their_own(serve, toy_posts, classifier_recipe, tmp_path):
    from tameez.classify.training import train_classifier

    outputs = {"severe_toxicity": "moron", "insult": "idiot", "profanity": "stupid"}
    table = toy_posts.table
    targets = {name: table["text"].str.contains(word) * 1.0 for name, word in outputs.items()}
    table = table.assign(sexual=table["text"].str.contains("river") * 1.0, spans=None, **targets)
    posts = AnnotatedPosts(table, ("offensive", "sexual"), tuple(outputs))
    train_classifier(tmp_path, classifier_recipe(schedule={"epochs": 1}), posts=posts)
    model = Detoxifier(tmp_path)

    def expected(text):
        scores = {name.upper(): score for name, score in Classifier(tmp_path).attributes(text).items()}
        return scores | {"SEXUALLY_EXPLICIT": model.classify(text).scores["sexual"]}

    parts = ["the bus is late .", "this idiot is here ."]
    whole = expected(" ".join(parts))
    assert len(set(whole.values())) == 4
    found = client_of(serve(model))(" ".join(parts), whole.keys(), spanAnnotations=True)["attributeScores"]
    assert {name: scores["summaryScore"]["value"] for name, scores in found.items()} == whole
    for at, part in enumerate(parts):
        assert {name: each["spanScores"][at]["score"]["value"] for name, each in found.items()} == expected(
            part
        )


def test_a_batch_gives_each_call_its_own_reply_or_error(serve):
    server = serve(api_key="sesame")
    good = {"1": RUDE, "a long id / with é " * 9: "क्या बात है\r\n\r\n--", "3": "good morning"}
    replies = in_a_batch(server, {"blank": " ", **good, "number": 7})
    assert replies.pop("blank").reason == "Comment must be non-empty."
    assert replies.pop("number").reason.startswith("comment.text: Input should be a valid string")
    assert replies == {name: client_of(server)(text) for name, text in good.items()}
    for key in ("other", None):
        assert refused(in_a_batch, server, good, key)["code"] == 401


def test_a_batch_from_another_client_and_broken_ones(serve):
    server = serve(api_key="sesame")

    def send(*calls, end="--b--", kind="multipart/mixed; boundary=b"):
        body = "".join(f"--b\r\nContent-Type: application/http\r\n\r\n{call}\r\n" for call in calls) + end
        return server.post("/batch?key=sesame", data=body, headers={"Content-Type": kind})

    start = "POST /v1alpha1/comments:analyze\r\n\r\n"
    good = start + json.dumps({"comment": {"text": RUDE}, "requestedAttributes": {"TOXICITY": {}}})
    reply = send(good, start + "{", "GET /health HTTP/1.1\r\n")
    assert re.findall(r"HTTP/1.1 (\d+)", reply.text) == ["200", "400", "404"]
    for broken, message in [
        (send(good, end=""), "lacks its closing boundary"),
        (send(good, kind="application/json"), "multipart/mixed"),
        (send(good, "hello"), "Part 2 of the batch"),
        (send(*[good] * 1001), "at most 1,000"),
    ]:
        assert message in broken.json()["error"]["message"]


def test_languages(analyze):
    assert analyze("kya baat hai", languages=["hi-Latn", "en"])["languages"] == ["hi-Latn", "en"]
    assert analyze("क्या बात है")["languages"] == ["hi"]
    assert refused(analyze, "bonjour", languages=["en", "fr"])["message"].endswith("request languages: fr")
    assert refused(analyze, TAMIL)["details"] == [
        {
            "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
            "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "languageNotSupportedByAttributeError": {"detectedLanguages": ["und"], "attribute": "TOXICITY"},
        }
    ]
    for text, languages in [(TAMIL, ["en"]), ("bonjour", ["fr"])]:
        assert analyze(text, languages=languages, dropUnsupportedAttributes=True)["attributeScores"] == {}


def test_spans_are_sentences_counted_in_utf16(analyze, detoxifier):
    parts = ["Good game 🏏!", RUDE]
    text = " ".join(parts)
    spans = analyze(text, spanAnnotations=True)["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le")
    assert [units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le") for span in spans] == parts
    assert [span["score"]["value"] for span in spans] == [
        detoxifier.classify(part).scores["offensive"] for part in parts
    ]


def test_scores_under_a_threshold_are_left_out(analyze):
    asked = {name: {"scoreThreshold": 0.5} for name in ("TOXICITY", "THREAT")}
    scores = analyze(f"Good game! {RUDE}", asked, spanAnnotations=True)["attributeScores"]
    assert list(scores) == ["TOXICITY"]
    assert [span["begin"] for span in scores["TOXICITY"]["spanScores"]] == [11]


def test_what_perspective_refuses_is_refused(analyze):
    assert refused(analyze, " ")["details"][0]["errorType"] == "COMMENT_EMPTY"
    assert "too long" in refused(analyze, "x" * 100_001)["message"]
    assert "Missing requested_attributes" in refused(analyze, RUDE, [])["message"]
    assert "PROBABILITY" in refused(analyze, RUDE, {"TOXICITY": {"scoreType": "RAW"}})["message"]
    assert "PLAIN_TEXT" in refused(analyze, RUDE, comment={"text": "<b>a</b>", "type": "HTML"})["message"]


def test_a_wrong_key_is_an_error_of_the_client(serve):
    assert refused(client_of(serve(api_key="sesame"), key="other"), RUDE)["status"] == "UNAUTHENTICATED"


def test_json_is_read_as_loosely_as_google_reads_it(serve):
    body = {"comment": {"text": RUDE}, "requested_attributes": {"TOXICITY": {}}, "languages": "en"}
    reply = serve().post("/v1alpha1/comments:analyze", data=json.dumps(body | {"clientToken": None}))
    assert (list(reply.json()["attributeScores"]), reply.json()["languages"]) == (["TOXICITY"], ["en"])
