import pytest

from tameez.pipeline.policy import decide
from tameez.text.spans import Span


def spans(*given):
    return [Span(start, end, label) for label, start, end in given]


@pytest.mark.parametrize(
    ("flags", "marked", "expected"),
    [
        ([], [], ("clean", None)),
        (["offensive"], spans(("offensive", 0, 5)), ("flagged", None)),
        (["a label of the user's"], [], ("flagged", None)),
        (["offensive", "hate", "sexual", "threat"], [], ("withheld", "threat")),
        (["offensive", "sexist", "sexual"], [], ("withheld", "sexual")),
        (["hate"], spans(("hate", 0, 30)), ("withheld", "identity_attack")),
    ],
)
def test_the_worst_flag_decides(flags, marked, expected):
    assert decide(flags, marked) == expected


@pytest.mark.parametrize(
    ("sexist", "status"),
    [
        ([(4, 9)], "flagged"),
        ([(0, 9), (20, 25)], "flagged"),
        ([(0, 25)], "withheld"),
        ([(4, 9), (30, 50)], "withheld"),
        ([], "withheld"),
    ],
)
def test_gendered_abuse_is_rewritten_only_if_it_is_all_in_rude_words(sexist, status):
    marked = spans(("offensive", 0, 9), ("offensive", 20, 25), *(("sexist", *each) for each in sexist))
    assert decide(["offensive", "sexist"], marked).status == status


@pytest.mark.parametrize(
    ("label", "reason"), [("hate", "identity_attack"), ("threat", "threat"), ("sexual", "sexual")]
)
def test_a_slur_a_threat_or_sexual_abuse_in_one_rude_word_is_still_withheld(label, reason):
    assert decide(["offensive", label], spans(("offensive", 0, 5), (label, 0, 5))) == ("withheld", reason)
