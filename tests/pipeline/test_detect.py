"""Detection with the bundled classifier: what must hold whatever its weights."""

import pytest

from tameez import Detoxifier

THREAT = "I will find you and kill you."
POSTS = [
    "Good morning, everyone.",
    "That is a stupid idea.",
    "tu bahut bada kamina hai yaar",
    "आज मौसम बहुत अच्छा है।",
    THREAT,
    f"Lovely weather today! {THREAT} See you at the wedding.",
    "What a long day it was, and the bus was late. " * 30,
]


@pytest.fixture(scope="module")
def detoxifier():
    return Detoxifier()


def test_a_result_does_not_depend_on_its_batch():
    alone = list(map(Detoxifier(first_stage=False).classify, POSTS))
    together = Detoxifier(first_stage=False).classify_many(["That is a lovely idea.", *POSTS])
    assert [(each.scores, each.spans) for each in together][1:] == [
        (each.scores, each.spans) for each in alone
    ]


def test_every_flag_has_a_span_and_no_span_lacks_a_flag(detoxifier):
    for result in detoxifier.classify_many(POSTS):
        assert {span.label for span in result.spans} == set(result.flags)


def test_a_span_is_the_rude_word_and_not_its_sentence(detoxifier):
    result = detoxifier.classify("We waited an hour for the fucking bus this morning.")
    assert {result.text[span.start : span.end] for span in result.spans} == {"fucking"}


def test_a_threat_among_friendly_sentences_flags_the_post_in_both_tasks(detoxifier):
    post = f"Thanks for the lovely dinner! {THREAT} Have a great weekend, and say hello to the kids."
    assert "threat" in detoxifier.classify(post).flags
    assert detoxifier.detox(post).reason == "threat"


def test_saying_a_sentence_again_changes_no_score(detoxifier):
    once, often = (detoxifier.classify("I will see you at home. " * times) for times in (1, 200))
    assert often.scores == once.scores and not often.flags
