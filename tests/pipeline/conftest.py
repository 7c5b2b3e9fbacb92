import pytest

from tameez.pipeline.sentence import Candidate, Sentence
from tameez.pipeline.terms import Terms
from tameez.text.view import view


@pytest.fixture
def sentence_of():
    """Make a sentence without a classifier: its abusive words are those of a short list."""

    def make(text):
        words = view(text)
        marks = [bool({"stupid", "idiot", "crap", "ghatiya"} & set(word.text.split())) for word in words]
        return Sentence(text, words, list(map(float, marks)), marks)

    return make


@pytest.fixture
def candidate_of():
    return lambda sentence, text: Candidate.of(sentence, text, Terms())
