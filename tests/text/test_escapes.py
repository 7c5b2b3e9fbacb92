import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.escapes import unescaped


def r_codes(text):
    return "".join(c if c.isascii() else f"<U+{ord(c):0{4 if c < chr(0x10000) else 8}X}>" for c in text)


FORMS = {
    "bytes": lambda text: repr(text.encode()),
    "bytes without quotes": lambda text: text.encode().decode("ascii", "backslashreplace"),
    "json": lambda text: json.dumps(text)[1:-1],
    "python": lambda text: text.encode("unicode_escape").decode(),
    "references": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "references twice": lambda text: FORMS["references"](text).replace("&#", "&amp;#"),
    "r": r_codes,
    "r bytes": lambda text: "".join(chr(b) if b < 128 else f"<{b:x}>" for b in text.encode()),
    "latin-1": lambda text: text.encode().decode("latin-1"),
    "latin-1 in json": lambda text: json.dumps(text.encode().decode("latin-1"))[1:-1],
}
WORDS = st.sampled_from(
    ["आज", "ठीक", "अच्छा", "है।", "don’t", "café", "😊", "hello", "@ravi", "it's", "\n", '"']
)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@settings(derandomize=True, max_examples=30, deadline=None)
@given(words=st.lists(WORDS, max_size=6))
def test_an_escaped_post_comes_back_as_typed(form, words):
    text = " ".join(["मौसम", *words])
    assert unescaped(form(text)) == text


@pytest.mark.parametrize(
    ("saved", "typed"),
    [
        (r"b'see you\nsoon'", "see you\nsoon"),
        ('b"it\'s late"', "it's late"),
        (r"b'cut off \xe0\xa4\x86\xe0\xa4", "cut off आ\ufffd"),
        ("so funny &#55357;&#56834;", "so funny 😂"),
        ("so funny <ed><a0><bd><ed><b8><82>", "so funny 😂"),
        (r"don\u2019t go", "don’t go"),
        (r"caf\xe9 time", "café time"),
        ("&#102;&#111;&#111;&#108;", "fool"),
        ("itâ€™s late", "it’s late"),
    ],
)
def test_other_ways_of_saving(saved, typed):
    assert unescaped(saved) == typed


@pytest.mark.parametrize(
    "text",
    [
        r"in C, \x41 is the letter A",
        r"match \u0900-\u097F for Devanagari",
        "&#2340; is one letter",
        "It&#39;s &quot;fine&quot; &amp; good",
        r"saved in C:\users\new\x",
        r"one\ntwo",
        "b'day party at Ravi's place",
        "voilà… déjà vu, “café”",
        "आज मौसम अच्छा है",
    ],
)
def test_other_text_is_left_alone(text):
    assert unescaped(text) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"b'\"\\aà¤", r"\xe0", r"\xa4", r"\ud83d", "<ed>", "<U+0924>", "&#9999999;"]))
)
def test_any_mixture_gives_text_that_can_be_saved(pieces):
    assert not any("\ud800" <= character <= "\udfff" for character in unescaped("".join(pieces)))
