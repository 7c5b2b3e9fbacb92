import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.errors import TameezError
from tameez.runtime.classifier import Classifier, window_starts


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 300), st.integers(8, 96))
def test_windows_are_full_and_hold_every_short_phrase_whole(length, size):
    cut = [range(length)[start : start + size] for start in window_starts(length, size)]
    assert {len(window) for window in cut} == {min(size, length)}
    for start in range(length):
        end = min(start + size // 6, length - 1)
        assert any(window[0] <= start and end <= window[-1] for window in cut)


def test_abuse_at_the_end_of_a_long_post_is_found(tiny_classifier):
    classifier, civil = Classifier(tiny_classifier), "the bus was late again today " * 40
    assert (
        classifier.scores(civil + "stupid idiot moron")["offensive"] > classifier.scores(civil)["offensive"]
    )
    assert classifier.flags(classifier.scores(civil + "stupid idiot moron")) == ["offensive"]


def test_thresholds_replace_the_models_own(tiny_classifier):
    classifier = Classifier(tiny_classifier, {"offensive": 0})
    assert classifier.flags(classifier.scores("my old bus")) == ["offensive"]
    with pytest.raises(TameezError, match="Choose from: offensive"):
        Classifier(tiny_classifier, {"hate": 0.5})
    with pytest.raises(TameezError, match="from 0 to 1"):
        Classifier(tiny_classifier, {"offensive": 50})
    for bare in (0.5, 0):
        with pytest.raises(TameezError, match="set by label"):
            Classifier(tiny_classifier, bare)
