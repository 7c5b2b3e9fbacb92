import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.errors import TameezError
from tameez.text.cleaning import clean

PIECES = st.sampled_from(["RT", "@a", "#b", "can't", "’", "नहीं", "🙂", ":)", "&amp;", " ", " so ", "\n", "İ"])
POSTS = st.lists(PIECES | st.text(max_size=4), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("post", "cleaned"),
    [
        ("RT @asha: The bus is LATE again!! https://t.co/x1", "the bus is late again ! !"),
        ("I can’t say they're wrong, y'all", "i cannot say they are wrong , you all"),
        ("tea &amp; toast at the #Station cafe", "tea & toast at the station cafe"),
        ("so good🙂see you all soon:) :-D <3 xD", "so good see you all soon"),
        ("यह train bahut late hai yaar", "train bahut late hai yaar"),
        ("note:Pay 1,500.50 by 10:30 for ART", "note : pay 1,500.50 by 10:30 for art"),
        ("meri jan. tu bc U.S. mein shant hai", "meri jan . tu bc u . s . mein shant hai"),
        ("the 'new' driver's seat is here", "the ' new ' driver's seat is here"),
        ("one two three four five", "one two three four five"),
        ("one two three four ! ! @five https://six.example", None),
        ("यह पूरी पोस्ट हिंदी में लिखी है", None),
        ("", None),
    ],
)
def test_paper(post, cleaned):
    assert clean(post, "paper") == cleaned


@pytest.mark.parametrize(
    ("post", "cleaned"),
    [
        ("RT @asha: क्या बात है 👩\u200d💻 #Win https://t.co/x1", "क्या बात है 👩\u200d💻 #Win"),
        ("  Don’t\r\n\tgo\x00 :) ", "Don’t go :)"),
        ("tea &amp; toast <3", "tea & toast <3"),
        ("cafÃ© time", "café time"),
        ("<handle replaced> write to desk@mail.example", "write to"),
        ("RT if you agree", "RT if you agree"),
        ("🙂", "🙂"),
        ("@asha https://t.co/x1 \u200b", None),
    ],
)
def test_light(post, cleaned):
    assert clean(post, "light") == cleaned


def test_an_unknown_preset_names_the_known_ones():
    with pytest.raises(TameezError, match="'light' or 'paper'"):
        clean("hello", "heavy")


@settings(derandomize=True, deadline=None)
@given(POSTS)
def test_paper_leaves_single_spaced_lower_case_ascii(post):
    cleaned = clean(post + " one two three four five", "paper")
    assert re.fullmatch(r"[!-~]+( [!-~]+)*", cleaned)
    assert not re.search("[A-Z@#]", cleaned)


@settings(derandomize=True, deadline=None)
@given(POSTS)
def test_light_leaves_one_trimmed_line_with_its_hindi_and_emoji(post):
    cleaned = clean(post + " ठीक 🙂", "light")
    assert cleaned.endswith("ठीक 🙂")
    assert cleaned == " ".join(cleaned.split())
