"""With Google's own client, which is always given the local server's address."""

import json

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from tameez import Detoxifier

RUDE = "That is a stupid idea."
TAMIL = "இன்று வானிலை நன்றாக உள்ளது"


def client_of(server, key="sesame"):
    client = discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    )

    def analyze(text, attributes=("TOXICITY",), **fields):
        asked = attributes if isinstance(attributes, dict) else {name: {} for name in attributes}
        body = {"comment": {"text": text}, "requestedAttributes": asked} | fields
        request = client.comments().analyze(body=body)
        assert request.uri.startswith(server.url)
        with client:
            return request.execute()

    return analyze


@pytest.fixture
def analyze(serve):
    return client_of(serve(api_key="sesame"))


def refused(call, *arguments, **fields):
    with pytest.raises(HttpError) as caught:
        call(*arguments, **fields)
    error = json.loads(caught.value.content)["error"]
    assert (caught.value.status_code, caught.value.reason) == (error["code"], error["message"])
    return error


def test_the_three_attributes_are_our_three_labels(analyze, detoxifier):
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
    error = refused(analyze, RUDE, ["TOXICITY", "INSULT"])
    assert (error["code"], error["status"], error.get("details")) == (400, "INVALID_ARGUMENT", None)
    assert "'INSULT'" in error["message"]
    kept = analyze(RUDE, ["TOXICITY", "INSULT"], dropUnsupportedAttributes=True)
    assert list(kept["attributeScores"]) == ["TOXICITY"]
    assert analyze(RUDE, ["INSULT"], dropUnsupportedAttributes=True)["attributeScores"] == {}


def test_a_classifier_offers_only_its_own_labels(serve, tiny_classifier):
    analyze = client_of(serve(Detoxifier(tiny_classifier)))
    assert "has models for: TOXICITY." in refused(analyze, RUDE, ["THREAT"])["message"]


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
