import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.romanise import romanise

DEVANAGARI = st.characters(min_codepoint=0x900, max_codepoint=0x97F)
ANYTHING_ELSE = st.characters().filter(lambda letter: not "\u0900" <= letter <= "\u097f")


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("कमल", "kamal"),  # the last schwa is silent
        ("करना", "karna"),  # and so is one between two spoken syllables
        ("समझना", "samajhna"),  # but never two in a row
        ("मित्र", "mitra"),
        ("बात", "baat"),
        ("जीत", "jeet"),
        ("पानी", "pani"),
        ("आदमी", "aadmi"),
        ("लिए", "liye"),
        ("वाला", "wala"),
        ("स्वामी", "swami"),
        ("विकास", "vikas"),
        ("अच्छा", "accha"),
        ("ज्ञान", "gyaan"),
        ("लंबा", "lamba"),
        ("हिंदी", "hindi"),
        ("अतः", "atah"),
        ("लड़की", "ladki"),
        ("नहीं", "nahi"),
    ],
)
def test_words_are_spelled_as_typed(word, typed):
    assert romanise(word) == typed


def test_a_mixed_post_keeps_everything_but_its_devanagari():
    assert (
        romanise("@Asha क्या बात है। Score: १०/१० 👩\u200d💻") == "@Asha kya baat hai. Score: 10/10 👩\u200d💻"
    )


@pytest.mark.parametrize("word", ["\u095bरा", "ज\u093cरा", "ज\u093c\u200dरा", "ज\u093cराा"])
def test_ways_of_keying_one_word_agree(word):
    assert romanise(word) == "zara"


@settings(derandomize=True, deadline=None)
@given(st.text(DEVANAGARI))
def test_any_devanagari_becomes_plain_letters(text):
    assert re.fullmatch(r"[a-z0-9.]*", romanise(text))


@settings(derandomize=True, deadline=None)
@given(st.text(ANYTHING_ELSE))
def test_other_text_is_untouched(text):
    assert romanise(text) == text
